#!/usr/bin/env bash
# Plays every game in headless Chromium, and compares its checksums with the native build's.
set -euo pipefail
# shellcheck source=.ci/lib.sh
source .ci/lib.sh

apt_install chromium
cargo build --release --locked -p arcade
export ARCADE_BINARY="$PWD/target/release/arcade" ARCADE_DIST="$PWD/target/web"
(
    [ -d "$(rustc --print target-libdir --target wasm32-unknown-unknown)" ] || full_toolchain
    scripts/build-web.sh "$ARCADE_DIST"
    scripts/build-pinned.sh "$ARCADE_DIST"
)

cd web
npm ci --no-audit --no-fund
npm run lint
npm test
