# Save as .github/workflows/bunraku.yml, and set the repository variable BUNRAKU_IMAGE.
name: bunraku

on: pull_request

permissions:
  contents: read

jobs:
  diff:
    runs-on: ubuntu-latest
    container:
      image: ${{ vars.BUNRAKU_IMAGE }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          submodules: recursive
          persist-credentials: false

      - uses: actions/cache@v4
        with:
          path: ~/.cache/bunraku
          key: bunraku-${{ github.run_id }}
          restore-keys: bunraku-

      # HEAD is the pull request merged into its base, so HEAD^1 is the base. Exit code 2 means changes, not failure.
      - name: Compare the pull request with its base
        shell: bash
        run: |
          git config --global --add safe.directory '*'
          bunraku diff 'HEAD^1' HEAD --job-id "$GITHUB_RUN_NUMBER" --out report --format markdown \
            >>"$GITHUB_STEP_SUMMARY" || [ $? = 2 ]

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: bunraku-report
          path: report
