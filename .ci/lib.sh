# shellcheck shell=bash
# What the CI steps share. Source it from the repository root.

# The commit that docs/compatibility.md makes its promises to.
export FIRST_RELEASE=d2ed59e61da4d1aee13f7f7271ad0cb33120173c

fail() {
    echo "error: $*" >&2
    exit 1
}

# Installs the Debian packages that are missing.
apt_install() {
    local missing=() sudo=() package
    for package in "$@"; do
        dpkg-query -W -f='${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
    done
    [ "${#missing[@]}" -eq 0 ] && return
    [ "$(id -u)" -eq 0 ] || sudo=(sudo)
    "${sudo[@]}" apt-get update -qq
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${missing[@]}"
}

# Makes `cargo` one that has the wasm target and the standard library's source: rustup's where it
# can fetch them, and otherwise conda-forge's, which gets a target folder of its own.
full_toolchain() {
    if rustup target add wasm32-unknown-unknown 2>/dev/null && rustup component add rust-src 2>/dev/null; then
        return
    fi
    local prefix="${XDG_CACHE_HOME:-$HOME/.cache}/dacapo/rust"
    if [ ! -x "$prefix/bin/cargo" ]; then
        micromamba create -y -q -p "$prefix" -c conda-forge \
            rust=1.96.0 rust-src=1.96.0 rust-std-wasm32-unknown-unknown=1.96.0
    fi
    export PATH="$prefix/bin:$PATH" CARGO_TARGET_DIR="$PWD/target/conda"
}
