# Deploys each published release. The job logs in with its OIDC token, so no secret is stored.
name: Deploy

on:
  release:
    types: [released]

permissions:
  contents: read
  id-token: write

concurrency:
  group: deploy
  cancel-in-progress: false

jobs:
  deploy:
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
      # With exec, cancelling the job signals dagctl itself, which then starts to roll back.
      - run: exec dagctl deploy --yes
