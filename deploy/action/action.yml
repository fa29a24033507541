name: abibot
description: ABI review for pull requests that move version pins

inputs:
  command:
    description: "`review` for a pull request, a comment, a push or a merge group; `stale` for the issue of stale pins"
    default: review
  token:
    description: The token to post with
    default: ${{ github.token }}
  login:
    description: For the token of an App of your own, the name that it writes under, such as `my-app[bot]`
    default: ""
  image:
    description: A container image of abibot. Without one, and without abibot on PATH, this version's release is downloaded.
    default: ""
  config:
    description: The path of an operator's configuration. It is trusted, so it must not come from the pull request.
    default: ""
  releases:
    description: The address of a mirror of the releases, with a folder for each tag
    default: ""
  sha256:
    description: The checksum that the archive must have, in place of the one that the release lists
    default: ""

outputs:
  verdict:
    description: "`ok`, `warning`, `incomplete` or `error`"
    value: ${{ steps.run.outputs.verdict }}

runs:
  using: composite
  steps:
    # This comes first because another action's step can change what `action_repository` names.
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/run.sh" install'
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        INPUT_IMAGE: ${{ inputs.image }}
        INPUT_RELEASES: ${{ inputs.releases }}
        INPUT_SHA256: ${{ inputs.sha256 }}
    - uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/abibot-cache
        key: abibot-facts-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: abibot-facts-
    - id: run
      shell: bash
      run: '"$GITHUB_ACTION_PATH/run.sh" run'
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_IMAGE: ${{ inputs.image }}
        ABIBOT_TOKEN: ${{ inputs.token }}
        ABIBOT_LOGIN: ${{ inputs.login }}
    # A review that blocks has read as much as one that passes. The run of a comment may not save a cache.
    - if: ${{ !cancelled() && github.event_name != 'issue_comment' }}
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/abibot-cache
        key: abibot-facts-${{ github.run_id }}-${{ github.run_attempt }}
