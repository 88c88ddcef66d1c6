# Runs one graph by hand, and fails if the run does.
name: Run a graph

on:
  workflow_dispatch:
    inputs:
      graph:
        description: The graph's name in the YAML
        required: true
      retry:
        description: Go on from the failed nodes of the last run
        type: boolean
        default: false

permissions:
  contents: read
  id-token: write

jobs:
  run-root:
    runs-on: ubuntu-latest
    environment: production
    env:
      SNOWFLAKE_ACCOUNT: ${{ vars.SNOWFLAKE_ACCOUNT }}
      SNOWFLAKE_AUTHENTICATOR: WORKLOAD_IDENTITY
      SNOWFLAKE_WORKLOAD_IDENTITY_PROVIDER: OIDC
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      # Replace YOUR-ORG with the owner of your copy of dagctl.
      - uses: YOUR-ORG/dagctl/.github/actions/setup@v0.1.0
        with:
          slim: true # this job does not need the local emulator
      # What was typed reaches the shell as a variable, and dagctl after --, so it is neither code nor an option.
      - env:
          GRAPH: ${{ inputs.graph }}
          RETRY: ${{ inputs.retry }}
        run: dagctl run-root --retry="$RETRY" -- "$GRAPH"
