#!/usr/bin/env bash
# The tests of storage, queries and run-time types under AddressSanitizer,
# with WorldCell's check on overlapping borrows.
# DACAPO_MODEL_OPS makes the model test longer.
set -euo pipefail

# The sanitizers' flags are unstable, though stable Rust ships their runtimes.
export RUSTC_BOOTSTRAP=1 RUSTFLAGS='-Zsanitizer=address --cfg dacapo_check_borrows' CARGO_TARGET_DIR=target/address
cargo test -p dacapo --locked --lib --test core --test dynamic --test soundness \
    --target "$(rustc --print host-tuple)" -- "$@"
