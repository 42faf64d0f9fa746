name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  everything:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: CHROMIUM="$(command -v google-chrome)" bash .ci/run

  installed:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.10", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install ".[test]"
      - name: Use it outside the checkout
        working-directory: ${{ runner.temp }}
        run: |
          grade demo --students 8
          grade handout twenty_one --out handout
      - name: Test what depends on the system
        run: >-
          python -m pytest -n auto --dist loadfile -ra
          tests/base tests/execution tests/source tests/rules/reassignment tests/intake tests/judging
          tests/results/gradebooks tests/results/publishing tests/delivery/handout
