# Shows the API changes of a pull request, and fails on a break that no new version announces.
name: API
on: pull_request
permissions:
  contents: read
jobs:
  changelog:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          filter: blob:none
      # Name the repository and the commit that you take the action from.
      - uses: OWNER/api-changelog@main
        with:
          inputs: HEAD^1..HEAD
          check: "true"
