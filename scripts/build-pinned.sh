#!/usr/bin/env bash
# Builds the games that web/test/pinned.test.js runs in a browser, into the folder given, or dist/.
# Each is an example with no window, whose `main` succeeds only if the game ends with its pinned checksum.
set -euo pipefail

# PACKAGE/EXAMPLE
games=(dacapo-spatial/flock dacapo-script/ants)

root=$(cd "$(dirname "$0")/.." && pwd)
out=${1:-$root/dist}
target=wasm32-unknown-unknown

# Naming the arcade keeps the dependencies' features as build-web.sh has them, so they are not built again.
chosen=(-p arcade)
for game in "${games[@]}"; do
    chosen+=(-p "${game%/*}" --example "${game#*/}")
done
cargo build --release --locked --target "$target" --manifest-path "$root/Cargo.toml" "${chosen[@]}"

mkdir -p "$out"
for game in "${games[@]}"; do
    cp "${CARGO_TARGET_DIR:-$root/target}/$target/release/examples/${game#*/}.wasm" "$out/${game#*/}.pinned.wasm"
done
