#!/usr/bin/env bash
# The ways in which a user gets dacapo: with few features, as packaged crates, and from a git URL.
# The git route sees only what is committed. Every build shares one target folder and the lock file's versions.
# Arguments choose the checks. Before a release, also run `packaged`, which builds every packaged crate, and `relay`.
set -euo pipefail
root=$PWD
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$root/target}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
libraries=(dacapo-derive dacapo dacapo-net dacapo-inspect dacapo-playtest dacapo-spatial dacapo-relay dacapo-online)
libraries+=(dacapo-script)
version=$(cargo pkgid -p dacapo | sed 's/.*[#@]//')
commit=$(git rev-parse HEAD)

# Builds and runs the README's first program in a project outside the checkout. Takes the rest of its manifest.
run_readme() {
    local project
    project=$(mktemp -d -p "$scratch")
    mkdir "$project/src"
    cp Cargo.lock "$project"
    awk '/^```rust/ { inside = 1; next } inside && /^```/ { exit } inside' README.md >"$project/src/main.rs"
    {
        printf 'package = { name = "outside", edition = "2024" }\n%s\n' "$1"
        # The same profile as the workspace's, so that its builds of the dependencies are reused.
        awk '/^\[/ { inside = /^\[profile/ } inside' Cargo.toml
    } >"$project/Cargo.toml"
    (cd "$project" && cargo run --quiet) | grep .
}

check_features() {
    for features in '' parallel,tracing serde; do
        echo "with $features"
        cargo clippy --quiet --locked -p dacapo --no-default-features --features "$features" -- -D warnings
    done
}

# Packages each library, and unpacks it in the scratch folder.
check_contents() {
    cargo package --quiet --no-verify --allow-dirty "${libraries[@]/#/--package=}"
    for crate in "${libraries[@]}"; do
        tar -xzf "$CARGO_TARGET_DIR/package/$crate-$version.crate" -C "$scratch"
        ls "$scratch/$crate-$version"/{README.md,LICENSE-APACHE,LICENSE-MIT} >/dev/null
    done
}

check_packaged() {
    check_contents
    run_readme "$(
        echo '[dependencies]'
        printf "%s = '$version'\n" "${libraries[@]:1}"
        echo '[patch.crates-io]'
        for crate in "${libraries[@]}"; do echo "$crate.path = '$scratch/$crate-$version'"; done
    )"
}

check_git() {
    run_readme "dependencies.dacapo = { git = 'file://$root', rev = '$commit' }"
}

check_install() (
    cd "$scratch"
    cargo install --quiet --debug --locked --git "file://$root" --rev "$commit" --root installed arcade
    installed/bin/arcade tanks --headless --ticks 60 --png tanks.png
    test -s tanks.png
)

check_relay() (
    cd "$scratch"
    cargo install --quiet --debug --locked --git "file://$root" --rev "$commit" --root installed dacapo-relay
    installed/bin/dacapo-relay --help | grep -q .
)

[ $# -gt 0 ] || set -- features contents git install
for check in "$@"; do
    echo "checking: $check"
    "check_$check"
done
