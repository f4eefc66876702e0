#!/usr/bin/env bash
# Asteroids in a release build: its memory over a long game, and the cost of a tick as the rocks grow in number.
set -euo pipefail
# shellcheck source=.ci/lib.sh
source .ci/lib.sh

apt_install time valgrind
cargo build --release --locked -p arcade
asteroids=("$PWD/target/release/arcade" asteroids --headless --threads 1)

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# The peak resident size of a run of this many ticks, in KiB.
peak() {
    /usr/bin/time -o peak -f %M "${asteroids[@]}" --ticks "$1" --dump last.json >/dev/null && cat peak
}

# Like runs differ by some hundred KiB. The margin lets no more than two bytes a tick pass.
short=$(peak 10000)
long=$(peak 1000000)
echo "peak memory: $short KiB after 10,000 ticks, $long KiB after 1,000,000"
[ "$long" -le $((short + 2048)) ] || fail "memory grows as the bot plays"
began=$(sed -n 's/.*"began": \([0-9]*\).*/\1/p' last.json)
[ "$began" -gt 990000 ] || fail "the bot is stuck: its last wave began in tick $began"

# Instructions, which unlike time do not depend on what else the machine is doing.
instructions() {
    valgrind --tool=cachegrind --cache-sim=no --cachegrind-out-file=counts --log-file=valgrind.log \
        "${asteroids[@]}" --count "$1" --ticks "$2" >/dev/null && sed -n 's/^summary: //p' counts
}

each_tick() {
    local before after
    before=$(instructions "$1" 10) && after=$(instructions "$1" 40) && echo $(((after - before) / 30))
}

few=$(each_tick 10000)
many=$(each_tick 100000)
echo "instructions a tick: $few with 10,000 rocks, $many with 100,000"
[ "$many" -le $((15 * few)) ] || fail "ten times the rocks cost more than 15 times as much"
