# Copy to .github/workflows/, and replace OWNER with where your copy of abibot is.
name: abibot stale pins

on:
  schedule:
    - cron: "0 6 * * 1"
  workflow_dispatch:

permissions:
  contents: read
  issues: write

concurrency:
  group: abibot-stale

jobs:
  report:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: OWNER/abibot/deploy/action@main
        with:
          command: stale
