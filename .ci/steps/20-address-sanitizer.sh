#!/usr/bin/env bash
# The library's tests under AddressSanitizer. DACAPO_MODEL_OPS makes the model test longer.
set -euo pipefail

# The sanitizers' flags are unstable, though stable Rust ships their runtimes.
export RUSTC_BOOTSTRAP=1 RUSTFLAGS=-Zsanitizer=address CARGO_TARGET_DIR=target/address
cargo test -p dacapo --locked --lib --tests --target "$(rustc --print host-tuple)" -- "$@"
