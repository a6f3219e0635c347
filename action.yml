name: bench regression gate
description: Times a pull request and its base in turn on one runner, and fails if it is slower.
branding:
  icon: clock
  color: blue

inputs:
  build:
    description: A shell command that builds the project. It runs in a copy of each revision.
  command:
    description: A shell command to time.
  gbench:
    description: Or a Google Benchmark program, which the build makes.
  args:
    description: Or a suite or a workload, as in "matmul --impl kernel.cu". Options of bench ab go here too.
  tolerance:
    description: The least slowdown that counts.
    default: 5%
  base:
    description: The revision to compare with. By default, the pull request's base or the commit before a push.
  comment:
    description: Whether to keep the table in a comment on the pull request, which needs "pull-requests write" permission.
    default: "false"
  token:
    description: The token for the comment.
    default: ${{ github.token }}
  working-directory:
    description: The folder in which the commands run.
    default: .
  bench:
    description: The bench program, if the runner already has one. Otherwise it is built and cached.

outputs:
  results:
    description: The path of a JSON file with the verdicts and the new side's results.
    value: ${{ steps.gate.outputs.results }}

runs:
  using: composite
  steps:
    - id: version
      if: inputs.bench == ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" cache-key'
    - if: inputs.bench == ''
      uses: actions/cache/restore@v4
      id: cache
      with:
        path: ${{ runner.temp }}/bench
        key: ${{ steps.version.outputs.key }}
    - if: inputs.bench == '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" install'
    # It is saved at once, since a job that the gate fails would not save it at its end.
    - if: inputs.bench == '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/bench
        key: ${{ steps.version.outputs.key }}
    - id: gate
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: '"$GITHUB_ACTION_PATH/scripts/action" gate'
      env:
        GATE_BUILD: ${{ inputs.build }}
        GATE_COMMAND: ${{ inputs.command }}
        GATE_GBENCH: ${{ inputs.gbench }}
        GATE_ARGS: ${{ inputs.args }}
        GATE_TOLERANCE: ${{ inputs.tolerance }}
        GATE_BASE: ${{ inputs.base }}
        GATE_EVENT_BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
        GATE_BENCH: ${{ inputs.bench }}
    # A step of its own, so that the code that is measured does not see the token.
    - if: ${{ !cancelled() && inputs.comment == 'true' && github.event.pull_request.number && steps.gate.outputs.summary }}
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action" comment'
      env:
        GH_TOKEN: ${{ inputs.token }}
        GATE_PULL_REQUEST: ${{ github.event.pull_request.number }}
        GATE_SUMMARY: ${{ steps.gate.outputs.summary }}
