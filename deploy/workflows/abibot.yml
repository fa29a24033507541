name: abibot

on:
  pull_request:
    # Only `edited` tells of a new base. It is not narrowed to that, since a skipped job counts as passed.
    types: [opened, reopened, synchronize, edited]
  merge_group:
  issue_comment:
    types: [created]
  # Name each branch that takes pull requests. A push has those reviewed again that it may have broken.
  push:
    branches: [main, master]
  schedule:
    - cron: "0 6 * * 1"
  workflow_dispatch:

permissions:
  contents: read  # With `write`, /abibot fix can commit.
  checks: write
  issues: write
  pull-requests: write

concurrency:
  group: abibot-${{ github.event.pull_request.number || format('run-{0}', github.run_id) }}
  cancel-in-progress: true

jobs:
  review:
    if: github.event_name != 'issue_comment' || contains(github.event.comment.body, '/abibot')
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      # For a comment abibot fetches the pull request as data, and checks the commenter's access itself.
      - if: github.event_name != 'issue_comment'
        uses: actions/checkout@v4
        with:
          fetch-depth: 2
          persist-credentials: false
      - uses: OWNER/abibot/deploy/action@main
        with:
          command: ${{ contains(fromJSON('["schedule", "workflow_dispatch"]'), github.event_name) && 'stale' || 'review' }}
