#!/usr/bin/env bash
# Builds the colony's Bevy window and plays it under Xvfb with a software renderer: alone, and then in co-op.
# With a file's name, it also saves a picture there, as for docs/bevy.png. COLONY_BEVY names a program to use instead.
set -euo pipefail
picture=${1:+$(realpath "$1")}
cd "$(dirname "$0")/.."
# shellcheck source=.ci/lib.sh
source .ci/lib.sh

apt_install xvfb xdotool imagemagick mesa-vulkan-drivers libvulkan1 libxcursor1 libxi6 libxkbcommon-x11-0
if [ -z "${COLONY_BEVY:-}" ]; then
    # Clippy's driver stands in for rustc on the workspace's own crates.
    RUSTC_WORKSPACE_WRAPPER=$(command -v clippy-driver) CLIPPY_ARGS=-Dwarnings \
        cargo build --locked --manifest-path bevy/Cargo.toml -p colony-bevy
    RUSTDOCFLAGS='-D warnings' cargo doc --locked --manifest-path bevy/Cargo.toml -p dacapo-bevy --all-features --no-deps
    COLONY_BEVY=$(realpath "${CARGO_TARGET_DIR:-bevy/target}/debug/colony-bevy")
fi

scratch=$(mktemp -d)
cd "$scratch"
Xvfb -displayfd 3 -screen 0 1280x720x24 -nolisten tcp -noreset 3>display 2>xvfb.log &
server=$!
games=()
trap 'kill "${games[@]}" $server 2>/dev/null || true; rm -rf "$scratch"' EXIT

# Repeats a command until it succeeds.
await() {
    local deadline=$((SECONDS + 90))
    until "$@"; do
        if [ "$SECONDS" -ge "$deadline" ] || grep -qs 'panicked\|ERROR\|^colony-bevy:' output; then
            echo "error: gave up waiting for: $*; the title is: $(title)" >&2
            cat output >&2
            exit 1
        fi
        sleep 0.1
    done
}

# The window's title has the tick, the status and the size of the selection.
window=
title() { xdotool getwindowname "$window"; }
says() { title | grep -qE "$1"; }
tick() { title | grep -oE '[0-9]+' | head -n 1; }
tick_is() { test "$(tick)" "$@"; }
colours() { import -window "$window" -format %k info:; }
is_drawn() { [ "$(colours)" -gt 500 ]; }
found_window() { window=$(xdotool search --all --onlyvisible --pid "$1" --name '^Colony: ' 2>/dev/null); }

open() {
    echo "colony-bevy $*"
    "$COLONY_BEVY" "$@" >>output 2>&1 &
    games+=($!)
    await found_window $!
    xdotool windowfocus --sync "$window"
}

# Lets a few frames pass, however slow they are.
settle() {
    local start
    start=$(tick)
    await tick_is -ge $((start + 12))
}

# Moves the pointer, and does a thing there.
point() {
    xdotool mousemove --window "$window" "$1" "$2"
    settle
    xdotool "${@:3}"
    settle
}

select_and_send() {
    point 250 170 mousedown 1
    point 700 560 mouseup 1
    await says ', [1-9][0-9]* selected'
    point 860 330 click 3
}

await test -s display
DISPLAY=":$(cat display)"
export DISPLAY

open
await says playing
await is_drawn
select_and_send
point 930 440 mousedown 1
xdotool mousemove --window "$window" 1140 590
settle
[ -z "$picture" ] || import -window "$window" -strip -define png:compression-level=9 "$picture"
xdotool mouseup 1 key space
await says paused
latest=$(tick)
xdotool keydown q
await tick_is -eq 0
xdotool keyup q keydown e
await tick_is -eq "$latest"
xdotool keyup e key space
await tick_is -gt "$latest"
kill "${games[@]}"

games=()
open --units 300 --host 127.0.0.1:0
await says '1 in co-op'
host=$window
open --units 0 --join "$(sed -n 's/^others join with --join //p' output)"
await says '2 in co-op'
await is_drawn
select_and_send
# Checksums are compared each second.
latest=$(tick)
window=$host
await tick_is -ge $((latest + 40))
says '2 in co-op'
if grep -i desync output; then exit 1; fi
echo ok
