#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the image.
set -euo pipefail
umask 022

here=$(dirname "$(readlink -f "$0")")
for source in "${AUTOGRADER_ROOT:-$here}/source" "$here" "$here/source" "$PWD/source"; do
    if [ -f "$source/settings.json" ]; then break; fi
done
cd -P "$source"
chmod 700 .

# Without Landlock, student code runs as `nobody`, who has to reach Python and its libraries.
is_open() {
    local folder
    folder=$(readlink -e "$1") || return 1
    while [ "$EUID" = 0 ] && [ "$folder" != / ]; do
        [ $((8#$(stat -c %a "$folder") & 1)) = 1 ] || return 1
        folder=$(dirname "$folder")
    done
}

has() { "$python" -Ic "import $1" 2>/dev/null; }

find_python() {
    local ask='import sys, venv; assert sys.version_info >= (3, 10); print(sys.base_prefix)' prefix
    while read -r python; do
        prefix=$("$python" -Ic "$ask" 2>/dev/null) && is_open "$prefix" || continue
        if has pip || has ensurepip; then return 0; fi
    done < <(type -ap python3 python3.1{0..4})
    return 1
}

if ! find_python; then
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends python3 python3-venv
    if ! find_python; then
        echo "The grader needs Python 3.10 or later: choose Ubuntu 22.04 or a newer image." >&2
        exit 1
    fi
fi

venv=${PWD%/*}/grader-venv
if ! is_open ..; then
    if is_open "${TMPDIR:-/tmp}"; then venv=$(mktemp -d); else venv=$(mktemp -d -p /tmp); fi
    chmod 755 "$venv"
fi
"$python" -Im venv --clear --without-pip "$venv"
if ! has pip; then
    python=$venv/bin/python
    "$python" -Im ensurepip
fi
packages=$("$venv/bin/python" -Ic 'import site; print(site.getsitepackages()[0])')
"$python" -Im pip install --quiet --no-cache-dir --disable-pip-version-check --no-user \
    --target "$packages" -r requirements.txt
echo "$venv/bin/python" >python-path

unset PYTHONDONTWRITEBYTECODE  # The trial also leaves compiled modules, for a quicker start.
"$venv/bin/python" -Es -Xutf8 -m autograder.delivery.gradescope.trial
