name: Mutanchor
description: Mutation testing for Solana Anchor programs

inputs:
  program-dir:
    description: The Anchor workspace, or one program in it
    default: "."
  max-survivors:
    description: How many missed mutants pass. Without min-score or baseline, the default is 0
    default: ""
  survivors-only:
    description: Do not count timeouts as missed
    default: "false"
  min-score:
    description: The lowest score that passes, such as 80%
    default: ""
  baseline:
    description: A baseline file to compare with
    default: ""
  skip-operators:
    description: Operators to leave out, with commas between
    default: ""
  timeout:
    description: Seconds that one test may take
    default: ""
  since:
    description: Mutate only what has changed since this git commit. The checkout needs its history
    default: ""
  shard:
    description: Run only this part, as K/N
    default: ""
  solana-version:
    description: The version of Agave's tools to install, such as 3.1.14. Without any, the built-in compiler is used
    default: ""
  node-version:
    description: >-
      The Node.js version that runs JavaScript and TypeScript tests. It stays on PATH for the job's later steps.
      An empty string keeps the job's own Node.js
    default: "26"
  mutanchor-ref:
    description: The git ref of Mutanchor to build. The default is the action's own
    default: ""
  cache:
    description: Keep programs and verdicts between runs
    default: "true"
  upload-report:
    description: Upload the reports as an artifact
    default: "true"
  artifact-name:
    description: Its name. Each shard needs its own
    default: "mutanchor-report"

outputs:
  mutation-score:
    description: Caught over caught and missed, from 0 to 1. Empty if there are neither
    value: ${{ steps.run.outputs.mutation-score }}
  killed:
    description: How many mutants were killed
    value: ${{ steps.run.outputs.killed }}
  survived:
    description: How many survived or have no coverage
    value: ${{ steps.run.outputs.survived }}
  build-failed:
    description: How many did not compile
    value: ${{ steps.run.outputs.build-failed }}
  timeout-count:
    description: How many timed out
    value: ${{ steps.run.outputs.timeout-count }}
  report-path:
    description: The directory that holds the reports
    value: ${{ steps.run.outputs.report-path }}

runs:
  using: composite
  steps:
    # Only a trusted event saves, so no pull request writes what main later reads.
    - id: cache
      if: inputs.cache == 'true'
      uses: actions/cache/restore@v6
      with:
        path: ${{ runner.temp }}/mutanchor-store/public
        key: mutanchor-${{ runner.os }}-${{ runner.arch }}-${{ inputs.artifact-name }}-${{ github.sha }}
        restore-keys: mutanchor-${{ runner.os }}-${{ runner.arch }}-${{ inputs.artifact-name }}-

    - if: inputs.node-version != ''
      uses: actions/setup-node@v7
      with:
        node-version: ${{ inputs.node-version }}
        package-manager-cache: false

    - shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/action.sh" install
      env:
        RUST_VERSION: "1.100"
        ACTION_RUSTUP_HOME: ${{ runner.temp }}/mutanchor-rustup
        ACTION_REPOSITORY: ${{ github.action_repository }}
        MUTANCHOR_REF: ${{ inputs.mutanchor-ref }}
        SOLANA_VERSION: ${{ inputs.solana-version }}

    - id: run
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/action.sh" run
      env:
        RUSTUP_HOME: ${{ runner.temp }}/mutanchor-rustup
        MUTANCHOR_CACHE: ${{ runner.temp }}/mutanchor-store
        PROGRAM_DIR: ${{ inputs.program-dir }}
        MAX_SURVIVORS: ${{ inputs.max-survivors }}
        SURVIVORS_ONLY: ${{ inputs.survivors-only }}
        MIN_SCORE: ${{ inputs.min-score }}
        BASELINE: ${{ inputs.baseline }}
        SKIP_OPERATORS: ${{ inputs.skip-operators }}
        TIMEOUT: ${{ inputs.timeout }}
        SINCE: ${{ inputs.since }}
        SHARD: ${{ inputs.shard }}

    - if: >-
        always() && inputs.cache == 'true' && steps.cache.outputs.cache-hit != 'true'
        && contains(fromJSON('["push", "schedule", "workflow_dispatch"]'), github.event_name)
      uses: actions/cache/save@v6
      with:
        path: ${{ runner.temp }}/mutanchor-store/public
        key: ${{ steps.cache.outputs.cache-primary-key }}

    - if: always() && inputs.upload-report == 'true' && steps.run.outputs.report-path != ''
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.artifact-name }}
        path: ${{ steps.run.outputs.report-path }}
