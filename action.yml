name: Set up kpark
description: Fetches a release of kpark, checks its sum, and puts kpark and kpark-commit on PATH.

inputs:
  version:
    description: The release, such as 0.4.0. By default, the version of the commit that this Action comes from.

runs:
  using: composite
  steps:
    - name: Install kpark
      shell: bash
      env:
        VERSION: ${{ inputs.version }}
        # The first is empty where the Action is used by its path.
        REPOSITORY: ${{ github.action_repository || github.repository }}
      run: '"$GITHUB_ACTION_PATH/scripts/set-up-action.sh"'
