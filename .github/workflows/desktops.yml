name: Desktops

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, windows-latest, macos-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
      - uses: astral-sh/setup-uv@v7
        with:
          python-version: ${{ matrix.python }}
      - name: Lint, check the wheels and test
        if: runner.os == 'Linux'
        run: .ci/run
      - name: Test
        if: runner.os != 'Linux'
        run: uv run --group test pytest
        env:
          # The tests write their own files in the default encoding. linviz names an encoding for each of its own.
          PYTHONUTF8: "1"

  package:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
      - uses: astral-sh/setup-uv@v7
        with:
          python-version: "3.13"
      - name: Build and test the folder, with Qt's system libraries
        if: runner.os == 'Linux'
        run: ./run package
      - name: Build and test the folder
        if: runner.os != 'Linux'
        run: uv run --no-project bundle/build.py
      - name: Archive it, since an upload would lose links and permissions
        working-directory: dist
        run: |
          case "$RUNNER_OS" in
          Linux) tar czf linviz-Linux.tar.gz linviz ;;
          macOS) tar czf linviz-macOS.tar.gz linviz.app -C linviz licences ;;
          Windows) 7z a linviz-Windows.zip linviz ;;
          esac
      - uses: actions/upload-artifact@v6
        with:
          name: linviz-${{ runner.os }}
          path: dist/linviz-*
