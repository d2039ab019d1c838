#!/usr/bin/env bash
# Inspects once, writes that report as annotations, a job summary, JSON and SARIF, and exits by its verdict.
set -euo pipefail

reports="$(mktemp -d "$RUNNER_TEMP/auditctl-report.XXXXXX")"
flags=(--format=github)
add() { # a flag with each line of a value that is not empty
  while IFS= read -r line; do
    line=${line%$'\r'}
    if [[ -n $line ]]; then flags+=("$1$line"); fi
  done <<<"$2"
}
add --public-key= "$INPUT_PUBLIC_KEY"
add --trust= "$INPUT_TRUST"
add --policy= "$INPUT_POLICY"
add --max-risk= "$INPUT_MAX_RISK"
add --baseline= "$INPUT_BASELINE"
add --checkpoint= "$INPUT_CHECKPOINT"
add --seal= "$INPUT_SEAL"
add --seal-key= "$INPUT_SEAL_KEY"
story_flags=("${flags[@]}" --format=markdown)
flags+=("--report=json=$reports/report.json" "--report=markdown=$reports/summary.md")
add --report=sarif= "$INPUT_SARIF"
add "" "$INPUT_ARGUMENTS"

# A seal takes no list of files, so a single path is given as an argument.
path="$(sed '/^[[:space:]]*$/d' <<<"$INPUT_PATHS")"
if [[ -z $path || $path = - || $path = *$'\n'* ]]; then paths=(--files-from=-); else paths=(-- "$path"); fi

status=0
auditctl inspect "${flags[@]}" "${paths[@]}" <<<"$INPUT_PATHS" || status=$?

verdicts=(pass invalid attention unproven unreadable)
echo "verdict=${verdicts[status]:-error}" >>"$GITHUB_OUTPUT"
if [[ -f $reports/summary.md ]]; then
  echo "report=$reports/report.json" >>"$GITHUB_OUTPUT"
  if [[ $INPUT_STORY = true ]]; then # the verdict is that of the inspection alone
    auditctl show "${story_flags[@]}" "${paths[@]}" <<<"$INPUT_PATHS" >>"$GITHUB_STEP_SUMMARY" || true
  fi
  cat "$reports/summary.md" >>"$GITHUB_STEP_SUMMARY"
fi
exit "$status"
