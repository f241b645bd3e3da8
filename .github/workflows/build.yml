name: Build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-24.04, windows-2025, macos-26]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
      - name: Tests and linters, with every extra
        if: runner.os == 'Linux'
        run: .ci/run
      - name: Tests
        if: runner.os != 'Linux'
        run: python scripts/run_tests.py -q -rs

  installers:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
      - uses: astral-sh/setup-uv@v7
      - uses: mamba-org/setup-micromamba@v2
      - name: Install the tools
        run: |
          sudo apt-get update -qq
          grep -v '^#' packaging/tools.txt | xargs sudo apt-get install -y -qq --no-install-recommends
      - name: Build and launch
        run: python3 packaging/build.py
      - name: Work offline in a clean Debian
        run: sudo packaging/checks/clean-debian.sh dist/*.deb
      - name: Work offline under Wine, upgrade and uninstall
        run: sudo packaging/checks/under-wine.sh dist/*.exe
      - uses: actions/upload-artifact@v7
        with:
          name: installers
          path: dist/
          compression-level: 0

  on-windows:
    needs: installers
    runs-on: windows-2025
    timeout-minutes: 15
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: installers
      - name: Install silently, check and uninstall
        shell: pwsh
        run: |
          $installDirectory = "$env:LOCALAPPDATA\Programs\Ghirbal"
          Start-Process (Get-Item *-setup.exe).FullName /S -Wait
          & "$installDirectory\ghirbal.exe" doctor
          if ($LASTEXITCODE) { exit $LASTEXITCODE }
          Start-Process "$installDirectory\uninstall-ghirbal.exe" /S -Wait
          if (Test-Path "$installDirectory\ghirbal-runtime") { throw "The uninstaller left the runtime." }

  on-macos:
    needs: installers
    runs-on: macos-26
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
      - uses: actions/download-artifact@v8
        with:
          name: installers
          path: dist
      - name: Install the wheel and check it
        run: |
          python -m venv ~/ghirbal
          ~/ghirbal/bin/pip install --only-binary :all: --constraint constraints.txt dist/*.whl
          ~/ghirbal/bin/ghirbal doctor
