#!/usr/bin/env bash
# Builds the games for the browser into a static folder: the one given, or dist/.
# Needs `rustup target add wasm32-unknown-unknown`.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
out=${1:-$root/dist}
manifest=(--manifest-path "$root/arcade/Cargo.toml")
target=wasm32-unknown-unknown

if [ ! -d "$(rustc --print target-libdir --target "$target")" ]; then
    echo "error: the $target target is missing; run: rustup target add $target" >&2
    exit 1
fi
cargo build --release --target "$target" "${manifest[@]}"

metadata=$(cargo metadata --format-version 1 --filter-platform "$target" "${manifest[@]}")
build=$(grep -o '"target_directory":"[^"]*' <<<"$metadata" | cut -d '"' -f 4)
miniquad=$(grep -o '"manifest_path":"[^"]*miniquad-[^"]*' <<<"$metadata" | cut -d '"' -f 4)

mkdir -p "$out"
cp "$build/$target/release/arcade.wasm" "${miniquad%Cargo.toml}js/gl.js" \
    "$root"/web/{index.html,style.css,host.js,keys.js,page.js,relay.js,storage.js} "$out"
echo "Built $out. Serve it with any web server, such as: python3 -m http.server --bind 127.0.0.1 -d $out"
