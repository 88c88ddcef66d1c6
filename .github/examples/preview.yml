# Comments on a pull request with what it does to the data. Logs in with OIDC, as a role that cannot write to production.
name: Preview

on:
  pull_request:

permissions:
  contents: read
  id-token: write
  pull-requests: write

concurrency:
  group: preview-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  preview:
    # A pull request's SQL reads production's data, so one from a fork is never previewed.
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    timeout-minutes: 60
    environment: preview
    env:
      SNOWFLAKE_ACCOUNT: ${{ vars.SNOWFLAKE_ACCOUNT }}
      SNOWFLAKE_AUTHENTICATOR: WORKLOAD_IDENTITY
      SNOWFLAKE_WORKLOAD_IDENTITY_PROVIDER: OIDC
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2 # the merge commit, and the base branch as its first parent
          persist-credentials: false
      # Replace YOUR-ORG with the owner of your copy of dagctl.
      - uses: YOUR-ORG/dagctl/.github/actions/setup@v0.1.0
        with:
          slim: true # this job does not need the local emulator
      # With exec, cancelling the job signals dagctl itself, which then drops its scratch schemas.
      - run: exec dagctl preview --base HEAD^ --scratch PREVIEWS --format markdown > "$RUNNER_TEMP/preview.md"
      # A version that fails to build fails the job, and still gets its comment.
      - if: ${{ !cancelled() }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          [ -s "$RUNNER_TEMP/preview.md" ] || echo "The preview could not run; see the log of its job." > "$RUNNER_TEMP/preview.md"
          { echo '<!-- dagctl preview -->'; cat "$RUNNER_TEMP/preview.md"; } > "$RUNNER_TEMP/comment.md"
          id=$(gh api --paginate "repos/$GITHUB_REPOSITORY/issues/$NUMBER/comments" \
            --jq '.[] | select(.user.login == "github-actions[bot]" and (.body | startswith("<!-- dagctl preview -->"))) | .id' | tail -n 1)
          if [ -n "$id" ]; then
            gh api --silent -X PATCH "repos/$GITHUB_REPOSITORY/issues/comments/$id" -F "body=@$RUNNER_TEMP/comment.md"
          else
            gh pr comment "$NUMBER" --body-file "$RUNNER_TEMP/comment.md"
          fi
