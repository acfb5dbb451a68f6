# Sourced by the other scripts: makes a virtual environment in the checkout and installs Sketchlift in it.

as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }

# Installs whichever of the named Debian packages are missing. Other systems are left alone.
debian_packages() {
    command -v apt-get >/dev/null || return 0
    [ "$(dpkg-query -W -f '${db:Status-Status}\n' "$@" 2>/dev/null | grep -cx installed)" -ge $# ] && return 0
    as_root apt-get update -q
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -q --no-install-recommends "$@"
}

# environment FOLDER PYTHON PIP_ARGUMENTS...
environment() {
    local folder=$1 python=$2
    shift 2
    if [ ! -x "$folder/bin/pip" ]; then
        if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "Sketchlift needs Python 3.11 or later: set PYTHON to one." >&2
            exit 1
        fi
        "$python" -c 'import ensurepip' 2>/dev/null || debian_packages "$(basename "$python")-venv"
        "$python" -m venv "$folder"
    fi
    # By default, the version of torch that Set Up installs, and that the figures in the docs were measured with.
    local wanted torch=torch==${TORCH:-2.13.0}
    wanted=$(echo "$torch" "$@" | cat - pyproject.toml | cksum)
    if ! grep -qsx "$wanted" "$folder/installed"; then
        "$folder/bin/pip" install "$torch" "$@"
        echo "$wanted" >"$folder/installed"
    fi
    . "$folder/bin/activate"
}
