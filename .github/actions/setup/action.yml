name: Set up dagctl
description: Builds the version of dagctl that this action is pinned to, caches it, and puts it on the PATH.

inputs:
  slim:
    description: Leave out the local emulator, which makes the cache 80 MB smaller. Not for jobs that run test or plan --base.
    default: 'false'

runs:
  using: composite
  steps:
    - uses: actions/setup-java@v4
      with:
        distribution: temurin
        java-version: 17

    # hashFiles() sees only the workspace, and the action's own sources lie outside it.
    - id: sources
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH/../../.."
        digest=$(find pom.xml scripts/install src/main -type f -exec git hash-object {} + | sort | git hash-object --stdin)
        echo "digest=$digest" >> "$GITHUB_OUTPUT"

    - id: cache
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/dagctl
        key: dagctl-${{ runner.os }}-${{ inputs.slim == 'true' && 'slim' || 'full' }}-${{ steps.sources.outputs.digest }}

    - if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      env:
        SLIM: ${{ inputs.slim == 'true' && '--slim' || '' }}
      run: '"$GITHUB_ACTION_PATH/../../../scripts/install" ${SLIM:+"$SLIM"} --prefix "$RUNNER_TEMP/dagctl"'

    - shell: bash
      run: echo "$RUNNER_TEMP/dagctl/bin" >> "$GITHUB_PATH"
