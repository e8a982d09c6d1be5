# On a version tag, checks the version and publishes the notes as a GitHub release.
name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: write
jobs:
  release:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          filter: blob:none
      # Name the repository and the commit that you take the action from.
      - uses: OWNER/api-changelog@main
        id: changelog
        with:
          # The commit may have other tags too.
          inputs: refs/tags/${{ github.ref_name }}
          check: "true"
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --notes-file "$NOTES" --prerelease="$PRERELEASE"
        env:
          GH_TOKEN: ${{ github.token }}
          NOTES: ${{ steps.changelog.outputs.notes }}
          PRERELEASE: ${{ steps.changelog.outputs.prerelease }}
