#!/usr/bin/env bash
# Inspects once, shows that report as annotations and a job summary, and exits by its verdict.
set -euo pipefail

report="$(mktemp -d "$RUNNER_TEMP/auditctl-report.XXXXXX")/report.json"
flags=()
shared=() # what `merge` must be given as well
while IFS= read -r line; do
  if [[ -n $line ]]; then flags+=("--public-key=$line"); fi
done <<<"$INPUT_PUBLIC_KEY"
while IFS= read -r line; do
  case $line in
    "") ;;
    --policy=* | --checkpoint=*) shared+=("$line") ;;
    *) flags+=("$line") ;;
  esac
done <<<"$INPUT_ARGUMENTS"
if [[ -n $INPUT_TRUST ]]; then flags+=("--trust=$INPUT_TRUST"); fi
if [[ -n $INPUT_POLICY ]]; then shared+=("--policy=$INPUT_POLICY"); fi

status=0
auditctl inspect --files-from=- ${flags[@]+"${flags[@]}"} ${shared[@]+"${shared[@]}"} \
  --format=json --output="$report" <<<"$INPUT_PATHS" || status=$?

show() {
  auditctl merge "$report" ${shared[@]+"${shared[@]}"} "$@" || (($? <= 4))
}

verdicts=(pass invalid attention unproven unreadable)
echo "verdict=${verdicts[status]:-error}" >>"$GITHUB_OUTPUT"
if [[ -f $report ]]; then
  echo "report=$report" >>"$GITHUB_OUTPUT"
  show --format=github
  show --format=markdown >>"$GITHUB_STEP_SUMMARY"
  if [[ -n $INPUT_SARIF ]]; then show --format=sarif --output="$INPUT_SARIF"; fi
fi
exit "$status"
