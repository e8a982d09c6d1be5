#!/usr/bin/env bash
# The GitHub Action's work. Its inputs arrive in the environment and are never evaluated.
set -euo pipefail

binary=${CHANGELOG_BINARY:-changelog}
read -r -d '' -a inputs <<<"${INPUT_INPUTS:-}" || true
options=()
if [[ -n ${INPUT_CONFIG:-} ]]; then options+=("--config=$INPUT_CONFIG"); fi
if [[ -n ${INPUT_PACKAGE:-} ]]; then options+=("--package=$INPUT_PACKAGE"); fi
read -r -d '' -a clients <<<"${INPUT_USED_BY:-}" || true
for client in ${clients[@]+"${clients[@]}"}; do options+=("--used-by=$client"); done
run() { "$binary" "$@" ${options[@]+"${options[@]}"} -- ${inputs[@]+"${inputs[@]}"}; }

folder=$(mktemp -d "$RUNNER_TEMP/changelog.XXXXXX")
run gen "--template=${INPUT_TEMPLATE:-release}" "--max-bytes=${INPUT_MAX_BYTES:-125000}" "--output=$folder/notes.md"
# A step summary holds 1 MiB.
run gen --quiet --max-bytes=1048000 >>"$GITHUB_STEP_SUMMARY"
printf 'bump={{ releases[0].bump }}\nprerelease={{ releases[0].prerelease }}' >"$folder/outputs.tera"
outputs=$(run gen --quiet "--template=$folder/outputs.tera")
printf 'notes=%s\n%s\n' "$folder/notes.md" "$outputs" >>"$GITHUB_OUTPUT"

case ${INPUT_CHECK:-false} in
  false) ;;
  true) run check --annotate=github ;;
  strict) run check --annotate=github --strict ;;
  *) echo "error: the input 'check' must be false, true or strict" >&2 && exit 2 ;;
esac
