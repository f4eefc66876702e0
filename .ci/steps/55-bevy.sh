#!/usr/bin/env bash
# Tests the Bevy plugin, with no window. The colony's window needs all of Bevy's renderer, so here it is only formatted;
# scripts/check-bevy-colony.sh checks it.
set -euo pipefail
cd bevy

cargo fmt --check -p dacapo-bevy -p colony-bevy
# One build serves for both: clippy's driver stands in for rustc on the workspace's own crates.
RUSTC_WORKSPACE_WRAPPER=$(command -v clippy-driver)
export RUSTC_WORKSPACE_WRAPPER CLIPPY_ARGS=-Dwarnings
cargo test --locked --no-fail-fast -p dacapo-bevy --all-features
cargo package --quiet --list --allow-dirty -p dacapo-bevy | grep -cxE 'README.md|LICENSE-(APACHE|MIT)' | grep -qx 3
