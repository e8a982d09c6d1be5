name: API changelog
description: Writes release notes from the changes to a Python package's API, and can fail on unannounced breaks.
inputs:
  inputs:
    description: What to compare, apart by spaces. By default, the checkout since the last release tag.
    default: ""
  check:
    description: Fail on a break that the version does not announce (true), on unannounced additions too (strict), or never (false).
    default: "false"
  template:
    description: The template of the notes file.
    default: release
  max-bytes:
    description: The size budget of the notes file.
    default: "125000"
  config:
    description: The settings file. By default, the nearest changelog.yaml.
    default: ""
  package:
    description: The project's folder in a monorepo.
    default: ""
  used-by:
    description: Code that uses the package, apart by spaces. The notes and the gate then go by what that code meets.
    default: ""
outputs:
  notes:
    description: The path of the notes file.
    value: ${{ steps.notes.outputs.notes }}
  bump:
    description: The step that the changes ask for; major, minor, patch or none.
    value: ${{ steps.notes.outputs.bump }}
  prerelease:
    description: Whether the version is a pre-release; true or false.
    value: ${{ steps.notes.outputs.prerelease }}
runs:
  using: composite
  steps:
    - name: Find changelog, or fetch its release
      id: install
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action-install.sh"
      env:
        ACTION_REF: ${{ github.action_ref }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
        GH_TOKEN: ${{ github.token }}
    - name: Restore an earlier build
      id: cache
      if: steps.install.outputs.key != ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/api-changelog/bin
        key: ${{ steps.install.outputs.key }}
    - name: Build changelog
      if: steps.install.outputs.key != '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: cargo install --quiet --locked --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/api-changelog"
    # Saved now, because a job that the gate fails saves nothing at its end.
    - name: Save the build
      if: steps.install.outputs.key != '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/api-changelog/bin
        key: ${{ steps.install.outputs.key }}
    - name: Write the notes
      id: notes
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh"
      env:
        INPUT_INPUTS: ${{ inputs.inputs }}
        INPUT_CHECK: ${{ inputs.check }}
        INPUT_TEMPLATE: ${{ inputs.template }}
        INPUT_MAX_BYTES: ${{ inputs.max-bytes }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_PACKAGE: ${{ inputs.package }}
        INPUT_USED_BY: ${{ inputs.used-by }}
