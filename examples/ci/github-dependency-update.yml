# When a pull request changes the pin of a dependency, shows which of our lines the upgrade breaks.
name: Upgrade
on:
  pull_request:
    paths: [requirements.txt]
permissions:
  contents: read
env:
  PACKAGE: httpx
jobs:
  changelog:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
      - name: Read the pin before and after
        id: pins
        run: |
          pin() { git show "$1:requirements.txt" | grep -ioE -m1 "^$PACKAGE==[0-9a-z.]+"; }
          printf 'old=%s\nnew=%s\n' "$(pin HEAD^1)" "$(pin HEAD)" >>"$GITHUB_OUTPUT"
      # Name the repository and the commit that you take the action from.
      - uses: OWNER/api-changelog@main
        if: steps.pins.outputs.old != steps.pins.outputs.new
        with:
          inputs: ${{ steps.pins.outputs.old }} ${{ steps.pins.outputs.new }}
          used-by: .
          check: "true"
