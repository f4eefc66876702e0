#!/usr/bin/env bash
# Keeps the fuzz targets compiling and tidy. fuzz/README.md says how to run them.
set -euo pipefail
cd fuzz

cargo fmt --check
cargo clippy --all-targets --no-default-features -- -D warnings
