#!/usr/bin/env bash
# Keeps the benchmark working: every contestant runs every workload at a small size, and their results must agree.
# flecs is left out, since its C library alone takes minutes to compile.
set -euo pipefail
cd bench
export CARGO_PROFILE_DEV_DEBUG=false

cargo fmt --check -p dacapo-bench -p bevy-colony -p harness -p peers -p spatial-peers
# One build serves for both: clippy's driver stands in for rustc on the workspace's own crates.
RUSTC_WORKSPACE_WRAPPER=$(command -v clippy-driver)
export RUSTC_WORKSPACE_WRAPPER CLIPPY_ARGS=-Dwarnings
cargo build --workspace --keep-going
cargo test -p harness --lib
target/debug/dacapo-bench --smoke

# The manual's chart and table are those of the figures that are kept beside them.
target/debug/report chart <../docs/performance.tsv | diff - ../docs/performance.svg
table=$(target/debug/report table <../docs/performance.tsv)
if grep -vxFf ../docs/performance.md <<<"$table"; then
    echo "error: docs/performance.md lacks the lines above" >&2
    exit 1
fi
