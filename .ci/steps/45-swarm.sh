#!/usr/bin/env bash
# What only an optimised build can show: Swarm's loop uses AVX2, and gives the same state without it.
set -euo pipefail
# shellcheck source=.ci/lib.sh
source .ci/lib.sh

apt_install binutils
cargo build --release --locked
arcade="$PWD/target/release/arcade"

# Of the loops that dacapo compiles for AVX2, Swarm's `attract` is the one that divides eight numbers at once.
if [ "$(uname -m)" = x86_64 ]; then
    divisions=$(objdump -d -C --no-show-raw-insn "$arcade" |
        awk '/>:$/ { ours = /dacapo.*with_avx2/ } ours && /vdivps.*ymm/ { count++ } END { print count + 0 }')
    echo "8-wide divisions on the vector path: $divisions"
    [ "$divisions" -ge 3 ]
fi

million() { "$arcade" swarm --headless --ticks 60 --threads "$1" | tail -n 1; }
expected=$(million 1)
echo "a million dots: $expected"
[ "$(million 2)" = "$expected" ]
[ "$(million 8)" = "$expected" ]

cargo test --release --locked -p arcade --test vector_path
