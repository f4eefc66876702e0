#!/usr/bin/env bash
# The tests that use threads, under ThreadSanitizer. It reports false races in rayon unless the standard library is
# rebuilt with it.
set -euo pipefail
# shellcheck source=.ci/lib.sh
source .ci/lib.sh
full_toolchain

export RUSTC_BOOTSTRAP=1 RUSTFLAGS=-Zsanitizer=thread CARGO_TARGET_DIR=target/thread
cargo test -p dacapo --locked --no-default-features --features parallel --test core \
    -Zbuild-std --target "$(rustc --print host-tuple)" -- schedules parallel_loops shared_by_threads
