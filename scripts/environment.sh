# Sourced by the other scripts: makes virtual environments in the checkout and installs Sketchlift in them.

as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }

# Installs whichever of the named Debian packages are missing. Other systems are left alone.
debian_packages() {
    command -v apt-get >/dev/null || return 0
    [ "$(dpkg-query -W -f '${db:Status-Status}\n' "$@" 2>/dev/null | grep -cx installed)" -ge $# ] && return 0
    as_root apt-get update -q
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -q --no-install-recommends "$@"
}

# uv finds or fetches each Python, and keeps one copy of what the environments share.
if ! uv=$(command -v uv); then
    uv=.venv-uv/bin/uv
    if [ ! -x $uv ]; then
        python3 -c 'import ensurepip' 2>/dev/null || debian_packages python3-venv
        python3 -m venv .venv-uv
        .venv-uv/bin/pip install -q uv
    fi
fi

# environment FOLDER PYTHON_VERSION REQUIREMENTS...
environment() {
    local folder=$1 version=$2 wanted
    shift 2
    wanted=$(echo "$version" "$TORCH" "$@" | cat - pyproject.toml | cksum)
    if ! grep -qsx "$wanted" "$folder/installed"; then
        # Pyenv would otherwise hide every version but that of .python-version.
        PYENV_VERSION=$version "$uv" venv -q --clear --seed --python "$version" "$folder"
        "$uv" pip install --python "$folder" "torch${TORCH:+==$TORCH}" "$@"
        echo "$wanted" >"$folder/installed"
    fi
}
