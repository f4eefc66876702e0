#!/usr/bin/env bash
# Writes arcade/tests/fixtures with the first release's own `arcade`: a save, a scene and a replay of each game, and
# `endings.txt`, which lists commands and the last line that each printed. Run it only to add a case.
# Give it that binary, or no argument to have it built from git history.
set -euo pipefail
arcade=${1:+$(realpath "$1")}
cd "$(dirname "$0")/.."
# shellcheck source=.ci/lib.sh
source .ci/lib.sh

if [ -z "$arcade" ]; then
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    git archive "$FIRST_RELEASE" | tar -x -C "$scratch"
    cargo build --locked --manifest-path "$scratch/Cargo.toml" --target-dir "$scratch/target" -p arcade
    arcade=$scratch/target/debug/arcade
fi

mkdir -p arcade/tests/fixtures
cd arcade/tests/fixtures

note() {
    local ending
    ending=$("$arcade" --headless "$@" | tail -n 1)
    echo "$* => $ending"
}

# Takes the words that start a new game.
write_game() {
    local game=$1
    note "$@" --ticks 200 --save "$game.sav"
    note "$game" --load "$game.sav" --ticks 120 --record "$game.replay"
    "$arcade" --headless "$game" --load "$game.sav" --ticks 0 --dump "$game.json" >/dev/null
    note "$game" --load "$game.sav" --ticks 600
    note "$game" --scene "$game.json" --ticks 600
    note "$game" --replay "$game.replay"
}

{
    write_game tanks --seed 7
    write_game asteroids --seed 7
    write_game jump --seed 7
    write_game swarm --seed 7 --count 70
    write_game duel --seed 7 --count 3
} >endings.txt
