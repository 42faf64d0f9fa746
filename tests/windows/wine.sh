#!/usr/bin/env bash
# Tries the grader's Windows code under Wine, with a Windows build of Python.
#
#   bash tests/windows/wine.sh FOLDER [pytest arguments]
#
# Needs Wine (on Debian: apt-get install wine wine64), micromamba and pip. The first run fills
# FOLDER, and later runs reuse it. Without arguments, every check for Windows runs.
set -euo pipefail
mkdir -p "${1:?Name a folder for Wine and Python}"
folder=$(realpath "$1")
shift
cd "$(dirname "$0")/../.."

export WINEPREFIX="$folder/wine" WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml=" LC_ALL=C.UTF-8
# Wine ignores a job's memory limit, and some of the cases fill all the memory that they get.
ulimit -d 1500000
unset PYTHONDONTWRITEBYTECODE # Each student process is a new Python, which would compile anew.
# Python starts under Wine only if its standard streams are pipes.
piped() { true | wine "$@" 2>&1 | cat; }
environment="$WINEPREFIX/drive_c/Inés Sample/.venv"

if ! cmp -s pyproject.toml "$folder/installed.toml"; then
  piped winecfg -v win10
  # Python 3.12 crashes Wine 8.
  [ -d "$folder/python" ] ||
    micromamba create -qy -p "$folder/python" --platform win-64 -c conda-forge python=3.11
  piped "$folder/python/python.exe" -m venv --clear --without-pip 'C:\Inés Sample\.venv'
  # pip judges "only on Windows" by the system that it runs on, so colorama and tzdata are named.
  # A newer rpds-py, which nbformat imports, needs a library that Wine 8 lacks.
  python3 -m pip install -q --target "$environment/Lib/site-packages" --platform win_amd64 \
    --python-version 3.11 --only-binary :all: . colorama tzdata hypothesis pypdf rpds-py==0.18.0
  # The checkout is what is tried, and not the copy that pip has just made.
  rm -r "$environment/Lib/site-packages/autograder"
  cp pyproject.toml "$folder/installed.toml"
fi
echo "Z:$PWD" >"$environment/Lib/site-packages/checkout.pth"

[ $# -gt 0 ] || set -- tests/execution/sandbox/test_{windows,without_the_kernel}.py tests/windows/try_*.py
piped "$environment/Scripts/python.exe" -m pytest --all -p no:cacheprovider -ra "$@"
