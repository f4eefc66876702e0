#!/usr/bin/env bash
# A short set of the core's tests under Miri, which sees broken aliasing rules. It runs only where Miri is already
# installed, because no package registry has it.
set -euo pipefail

export RUSTUP_AUTO_INSTALL=0
if ! cargo +nightly miri --version >/dev/null 2>&1; then
    echo "skipped: Miri is not installed (rustup +nightly component add miri rust-src)"
    exit 0
fi

# The look-up caches keep pointers as integers, and some tests leak on purpose. rayon is left out, as it is slow there.
export MIRIFLAGS='-Zmiri-permissive-provenance -Zmiri-ignore-leaks -Zmiri-disable-isolation' CARGO_TARGET_DIR=target/miri
miri=(cargo +nightly miri test -p dacapo --locked --no-default-features --features serde)
"${miri[@]}" --lib
"${miri[@]}" --test soundness -- aliasing:: reentry::
"${miri[@]}" --test core -- model:: query_paths::loops
