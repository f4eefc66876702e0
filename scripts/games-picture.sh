#!/usr/bin/env bash
# Makes docs/games.png, or the file given, from a frame of each game. Needs ImageMagick.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
out=${1:-$root/docs/games.png}
frames=$(mktemp -d)
trap 'rm -r "$frames"' EXIT

frame() {
    cargo run --release --quiet --manifest-path "$root/arcade/Cargo.toml" -- "$@" --headless --png "$frames/$1.png"
}
frame asteroids --ticks 900
frame swarm --ticks 600
frame tanks --ticks 55 --count 6
frame jump --ticks 215
frame duel --ticks 400

# Two large frames above three small ones, in a palette of 256 colours.
cd "$frames"
# Swarm's top line is a timing of whichever machine this is, so it is cut off.
mogrify -crop 740x555+30+45 +repage swarm.png
convert \( asteroids.png swarm.png -resize 478x -bordercolor '#151a26' -border 1 +append \) \
    \( tanks.png jump.png duel.png -resize 318x -border 1 +append \) -append -strip +dither -colors 256 PNG8:games.png
cd "$OLDPWD"
cp "$frames/games.png" "$out"
