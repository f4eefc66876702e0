#!/usr/bin/env bash
# Plays the games in a real window under Xvfb, with real key presses.
set -euo pipefail
# shellcheck source=.ci/lib.sh
source .ci/lib.sh

apt_install xvfb xdotool libgl1 libgl1-mesa-dri libxi6 libxkbcommon0 imagemagick jq
cargo build --release --locked -p arcade
arcade="$PWD/target/release/arcade"

scratch=$(mktemp -d)
cd "$scratch"
Xvfb -displayfd 3 -screen 0 1024x768x24 -nolisten tcp -noreset 3>display 2>xvfb.log &
server=$!
game=
trap 'kill $server $game 2>/dev/null || true; rm -rf "$scratch"' EXIT

fail() {
    echo "error: $*" >&2
    cat output >&2
    exit 1
}

# Repeats a command until it succeeds.
await() {
    local deadline=$((SECONDS + 90))
    until "$@"; do
        [ "$SECONDS" -lt "$deadline" ] || fail "gave up waiting for: $*"
        sleep 0.1
    done
}

# A hash of the game's picture, without the status bar, or nothing before the first frame.
picture() {
    import -window "$window" -crop 800x570+0+0 -format '%k %#' info: | sed '/^1 /d'
}
shows() { [ "$(picture)" = "$1" ]; }
shows_other_than() { ! shows "$1"; }
found_window() { window=$(xdotool search --onlyvisible --name 'dacapo arcade' 2>/dev/null); }

open() {
    echo "arcade $*"
    "$arcade" "$@" >output &
    game=$!
    await found_window
    xdotool windowfocus --sync "$window"
    await shows_other_than ""
}

# Waits for the game to end, and checks that a headless run with these arguments ends the same.
ends_like() {
    wait "$game" || fail "the game ended with status $?"
    game=
    local expected
    expected=$("$arcade" --headless "$@" | tail -n 1)
    [ "$(tail -n 1 output)" = "$expected" ] || fail "expected: $expected"
}

turns_played() { [ "$(grep -c '^tank0 is at' output)" -eq "$1" ]; }
play_turns() {
    for turn in $(seq "$1" "$2"); do
        xdotool key space
        await turns_played "$turn"
    done
}

touch output
await test -s display
DISPLAY=":$(cat display)"
export DISPLAY

# Tiny Tanks by hand: Space plays a turn, Backspace takes turns back, F5 and F9 save and load.
open
start=$(picture)
play_turns 1 30
await shows_other_than "$start"
grep -q '^tank[0-3] says bang!$' output || fail "no tank fired in 30 turns"
xdotool key F5
await test -s tanks.sav
xdotool keydown BackSpace
await shows "$start"
xdotool keyup BackSpace key F9
await shows_other_than "$start"
xdotool key Escape
ends_like --ticks 30

# A key takes the player's body away, and the recording of that game plays back to the same state.
open jump --record jump.replay
xdotool key Return F5
await test -s jump.sav
xdotool keydown Right
left_body() {
    xdotool key F5
    "$arcade" jump --headless --load jump.sav --ticks 0 --dump - 2>/dev/null |
        jq -e '.resources.camera.x > 0 and (.entities[0].components | has("player") and (has("body") | not))' >/dev/null
}
await left_body
xdotool keyup Right key BackSpace Escape
ends_like jump --replay jump.replay

# Drawing changes nothing: half of a run in a window ends like the whole of it without one.
for name in $("$arcade" --help | sed -n 's/^ *- \([a-z]*\):.*/\1/p'); do
    size=()
    [ "$name" != swarm ] || size=(--count 30000)
    "$arcade" "$name" "${size[@]}" --headless --ticks 300 --save half.sav >/dev/null
    echo "arcade $name --bot --load half.sav --ticks 300"
    timeout 120 "$arcade" "$name" --bot --load half.sav --ticks 300 --threads 8 >output &
    game=$!
    ends_like "$name" "${size[@]}" --ticks 600 --threads 1
done
[ -s half.sav ] || fail "--help lists no games"
