name: auditctl
description: Inspect the audit evidence of AI-agent runs, and fail the job unless the verdict is pass.

inputs:
  paths:
    description: Files, directories or archives to inspect, one a line.
    required: true
  public-key:
    description: Ed25519 public keys for journals, one a line, as hex or the path of a file.
    default: ""
  trust:
    description: The path of a trust file.
    default: ""
  policy:
    description: The path of a policy.
    default: ""
  max-risk:
    description: Fail on a risk above this level, which is none, low, medium or high.
    default: ""
  story:
    description: With true, the job summary starts with the story of each run, as `auditctl show` tells it.
    default: "false"
  baseline:
    description: The path of an earlier JSON report, whose findings stay quiet for the same evidence.
    default: ""
  checkpoint:
    description: The path of a checkpoint, whose journals must all still be there.
    default: ""
  seal:
    description: The path of a seal, to which the one path is held.
    default: ""
  seal-key:
    description: The paths of the public keys that may have signed the seal, one a line.
    default: ""
  arguments:
    description: Further arguments for `auditctl inspect`, one a line, such as --kind=journal or --strict.
    default: ""
  sarif:
    description: Where to write the report as SARIF, if anywhere.
    default: ""

outputs:
  verdict:
    description: pass, invalid, attention, unproven or unreadable; or error, if there is no verdict.
    value: ${{ steps.inspect.outputs.verdict }}
  report:
    description: The path of the report, as JSON.
    value: ${{ steps.inspect.outputs.report }}

runs:
  using: composite
  steps:
    - name: Install auditctl
      id: install
      shell: bash
      run: |
        if [[ $RUNNER_OS = Windows ]]; then python=python programs=Scripts; else python=python3 programs=bin; fi
        # With -I, no module in the workspace can stand in for one of Python's own.
        "$python" -Im venv "$RUNNER_TEMP/auditctl"
        programs="$(cd "$RUNNER_TEMP/auditctl/$programs" && pwd)"
        "$programs/python" -Im pip install --quiet "$GITHUB_ACTION_PATH/../../.."
        echo "programs=$programs" >>"$GITHUB_OUTPUT"
    - name: Inspect
      id: inspect
      shell: bash
      # Inputs reach the shell only as variables, so none of them is ever read as code.
      env:
        AUDITCTL_PROGRAMS: ${{ steps.install.outputs.programs }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_PUBLIC_KEY: ${{ inputs.public-key }}
        INPUT_TRUST: ${{ inputs.trust }}
        INPUT_POLICY: ${{ inputs.policy }}
        INPUT_MAX_RISK: ${{ inputs.max-risk }}
        INPUT_STORY: ${{ inputs.story }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_CHECKPOINT: ${{ inputs.checkpoint }}
        INPUT_SEAL: ${{ inputs.seal }}
        INPUT_SEAL_KEY: ${{ inputs.seal-key }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        INPUT_SARIF: ${{ inputs.sarif }}
      run: PATH="$AUDITCTL_PROGRAMS:$PATH" bash "$GITHUB_ACTION_PATH/inspect.sh"
