#!/usr/bin/env bash
# Checks the inspector's page, and drives it in headless Chromium against running games.
set -euo pipefail
# shellcheck source=.ci/lib.sh
source .ci/lib.sh

apt_install chromium
cargo build --release --locked -p arcade
# With the whole workspace's features, so that the tests' build serves.
cargo build --locked --workspace --example towns
export ARCADE_BINARY="$PWD/target/release/arcade"

npm --prefix web ci --no-audit --no-fund
export PATH="$PWD/web/node_modules/.bin:$PATH"
tsc --project crates/dacapo-inspect/page
tsc --project web
eslint --config web/eslint.config.js crates/dacapo-inspect/page web/inspector
node --test --test-reporter=spec --test-concurrency=1 web/inspector/*.test.js
