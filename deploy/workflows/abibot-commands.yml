# Copy to .github/workflows/, and replace OWNER with where your copy of abibot is.
name: abibot commands

on:
  issue_comment:
    types: [created]

permissions:
  contents: read
  checks: write
  issues: write
  pull-requests: write

jobs:
  answer:
    if: github.event.issue.pull_request && contains(github.event.comment.body, '/abibot')
    runs-on: ubuntu-latest
    timeout-minutes: 60
    # No checkout: abibot fetches the pull request as data, and checks the commenter's access itself.
    steps:
      - uses: OWNER/abibot/deploy/action@main
