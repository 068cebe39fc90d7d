# Copy to .github/workflows/etcdsim.yml. It runs the scenarios in testdata.
name: etcdsim
on: [push, pull_request]
permissions:
  contents: read
jobs:
  scenarios:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version: "1.26"
          cache: false
      # Pin a version here, as a seed replays only on the same etcdsim.
      - run: go install github.com/etcdsim/etcdsim/cmd/etcdsim@latest
      - id: version
        run: echo "key=$(etcdsim version | sha256sum | cut -c1-16)" >>"$GITHUB_OUTPUT"
      - id: cache
        uses: actions/cache/restore@v4
        with:
          path: ~/.cache/etcdsim
          key: etcdsim-${{ steps.version.outputs.key }}
      - run: etcdsim build
      # Saved before the scenarios run, so that a failing one does not cost the next job a build.
      - if: steps.cache.outputs.cache-hit != 'true'
        uses: actions/cache/save@v4
        with:
          path: ~/.cache/etcdsim
          key: ${{ steps.cache.outputs.cache-primary-key }}
      - run: etcdsim run --seeds 10 --junit report/junit.xml --html report/html testdata
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: etcdsim-report
          path: report
