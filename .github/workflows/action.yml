name: action

on: [push, pull_request]

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - name: A sound run passes
        uses: ./.github/actions/auditctl
        with:
          paths: fixtures/run.jsonl
          public-key: fixtures/public.key
          arguments: --kind=journal
          sarif: auditctl.sarif
      - name: A run that breaks the policy does not
        id: refused
        continue-on-error: true
        uses: ./.github/actions/auditctl
        with:
          paths: fixtures/run.jsonl
          public-key: fixtures/public.key
          policy: fixtures/policy.toml
      - name: Check its verdict
        env:
          VERDICT: ${{ steps.refused.outputs.verdict }}
        run: test "$VERDICT" = attention
