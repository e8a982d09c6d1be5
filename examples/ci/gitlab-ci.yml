# Keeps the notes as an artifact, and fails on a break that the version does not announce.
# Set CHANGELOG_GIT_URL to the repository that you take changelog from.
changelog:
  image: rust:1.95
  variables:
    GIT_DEPTH: 0
  script:
    - cargo install --locked --git "$CHANGELOG_GIT_URL" api-changelog
    - changelog gen --template release -o notes.md ${CI_COMMIT_TAG:+"refs/tags/$CI_COMMIT_TAG"}
    - changelog check ${CI_COMMIT_TAG:+"refs/tags/$CI_COMMIT_TAG"}
  artifacts:
    when: always
    paths: [notes.md]
