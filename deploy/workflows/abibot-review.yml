# Copy to .github/workflows/, and replace OWNER with where your copy of abibot is.
name: abibot review

on:
  pull_request:
  merge_group:

permissions:
  contents: read
  checks: write
  pull-requests: write

concurrency:
  group: abibot-${{ github.ref }}
  cancel-in-progress: true

jobs:
  review:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
          persist-credentials: false
      - uses: OWNER/abibot/deploy/action@main
