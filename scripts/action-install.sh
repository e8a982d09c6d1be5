#!/usr/bin/env bash
# Finds a binary for the GitHub Action: one on the PATH, or else the one in the wheel of the Action's release.
# If there is neither, it sets the output `key`, under which the Action caches its own build.
set -euo pipefail

if command -v changelog >/dev/null; then exit 0; fi
folder=$RUNNER_TEMP/api-changelog
mkdir -p "$folder/bin"
echo "$folder/bin" >>"$GITHUB_PATH"

case $RUNNER_OS-$RUNNER_ARCH in
  Linux-X64) platform='manylinux*_x86_64' ;;
  Linux-ARM64) platform='manylinux*_aarch64' ;;
  macOS-X64) platform='macosx*_x86_64' ;;
  macOS-ARM64) platform='macosx*_arm64' ;;
  Windows-X64) platform='win_amd64' ;;
  *) platform='' ;;
esac
install_release() {
  [[ -n $platform && -n $ACTION_REF && -n $ACTION_REPOSITORY ]] &&
    gh release download "--repo=$ACTION_REPOSITORY" "--pattern=api_changelog-*-$platform.whl" "--output=$folder/release.whl" --clobber -- "$ACTION_REF" &&
    unzip -q -o -j "$folder/release.whl" '*.data/scripts/changelog*' -d "$folder/bin" &&
    chmod +x "$folder"/bin/changelog* &&
    "$folder/bin/changelog" --version
}
if install_release; then exit 0; fi

echo "No release has a wheel for this revision and runner, so changelog is built once and cached."
rm -f "$folder"/bin/changelog*
cd "$GITHUB_ACTION_PATH"
sources=$(find Cargo.toml Cargo.lock src templates config -type f | LC_ALL=C sort | tr '\n' '\0' | xargs -0 cat | git hash-object --stdin)
# A binary needs the C library that it was built against, or a newer one.
echo "key=api-changelog-$RUNNER_OS-$RUNNER_ARCH-${ImageOS:-}-$sources" >>"$GITHUB_OUTPUT"
