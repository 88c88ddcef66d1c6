# Marks mistakes in a pull request, runs its tests and comments with its plan. Needs no Snowflake credentials.
name: Plan

on:
  pull_request:

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: plan-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  plan:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2 # the merge commit, and the base branch as its first parent
          persist-credentials: false
      # Replace YOUR-ORG with the owner of your copy of dagctl.
      - uses: YOUR-ORG/dagctl/.github/actions/setup@v0.1.0
      # Validates the definition, compiles all SQL and runs the tests.
      - run: dagctl test --format github
      - run: |
          dagctl plan --base HEAD^ --format markdown > "$RUNNER_TEMP/plan.md"
          cat "$RUNNER_TEMP/plan.md" >> "$GITHUB_STEP_SUMMARY"
      # A pull request from a fork may not comment, so its plan is only in the job's summary.
      - if: github.event.pull_request.head.repo.full_name == github.repository
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          { echo '<!-- dagctl plan -->'; cat "$RUNNER_TEMP/plan.md"; } > "$RUNNER_TEMP/comment.md"
          id=$(gh api --paginate "repos/$GITHUB_REPOSITORY/issues/$NUMBER/comments" \
            --jq '.[] | select(.user.login == "github-actions[bot]" and (.body | startswith("<!-- dagctl plan -->"))) | .id' | tail -n 1)
          if [ -n "$id" ]; then
            gh api --silent -X PATCH "repos/$GITHUB_REPOSITORY/issues/comments/$id" -F "body=@$RUNNER_TEMP/comment.md"
          else
            gh pr comment "$NUMBER" --body-file "$RUNNER_TEMP/comment.md"
          fi
