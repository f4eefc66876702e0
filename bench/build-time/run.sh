#!/usr/bin/env bash
# Prints the time of a clean release build of the README's program, on dacapo and on bevy_ecs.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset CARGO_TARGET_DIR

# measure NAME SOURCE DEPENDENCY
measure() {
    mkdir -p "$work/$1/src"
    cp "$2" "$work/$1/src/main.rs"
    printf '[package]\nname = "first"\nedition = "2024"\n[workspace]\n[dependencies]\n%s\n' "$3" >"$work/$1/Cargo.toml"
    cd "$work/$1"
    cargo fetch --quiet
    local TIMEFORMAT="$1: %0R s; on the processors, %0U s user and %0S s system"
    time cargo build --quiet --release --offline
    target/release/first >/dev/null
}

measure bevy_ecs "$root/bench/build-time/bevy.rs" 'bevy_ecs = "=0.20.1"'
measure dacapo "$root/crates/dacapo/examples/first.rs" "dacapo = { path = \"$root/crates/dacapo\" }"
measure dacapo_without_serde "$root/crates/dacapo/examples/first.rs" \
    "dacapo = { path = \"$root/crates/dacapo\", default-features = false, features = [\"parallel\"] }"
