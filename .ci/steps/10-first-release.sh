#!/usr/bin/env bash
# Takes the first release's `arcade` and examples from git history, builds them unchanged against today's crates, and
# runs them. They share the target folder and the lock file's versions, so most dependencies are built already.
set -euo pipefail
# shellcheck source=.ci/lib.sh
source .ci/lib.sh
root=$PWD
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$root/target}
built=$CARGO_TARGET_DIR/debug
workspace=$root/target/first-release

git cat-file -e "$FIRST_RELEASE" || fail "the first release is not in this clone: run \`git fetch --unshallow\`"

# Cargo knows a package by its path within its workspace. Without `old/` it would take today's builds for these.
rm -rf "$workspace"
mkdir -p "$workspace/old"
git archive "$FIRST_RELEASE" arcade examples crates/dacapo{,-net}/examples | tar -x -C "$workspace/old"
cp Cargo.lock "$workspace"
git show "$FIRST_RELEASE:Cargo.toml" | sed -E \
    -e 's|^members = .*|members = ["old/arcade", "old/examples/*", "old/crates"]|' \
    -e '/^default-members/d' \
    -e 's|path = "crates/([a-z-]+)", version = "[^"]*"|path = "../../crates/\1"|' >"$workspace/Cargo.toml"

cd "$workspace"
mkdir old/crates/examples
mv old/crates/dacapo*/examples/*.rs old/crates/examples
cat >old/crates/Cargo.toml <<'END'
package = { name = "crate-examples", edition = "2024" }

[dependencies]
dacapo.workspace = true
dacapo-net.workspace = true
fastrand = "2"
serde.workspace = true
END

cargo build --workspace --bins --examples

# The physics toy and the roguelike need a terminal and the server needs clients, so their own tests play them.
cargo test --workspace --test determinism --test play --test server

cp -r "$root/arcade/tests/fixtures" .
cd fixtures
while read -r line; do
    read -ra words <<<"${line% => *}"
    ending=$("$built/arcade" --headless "${words[@]}" | tail -n 1)
    [ "$ending" = "${line#* => }" ] || fail "arcade $line, but today it ends with $ending"
done <endings.txt

# The examples that measure costs are only built: they take minutes without optimisation.
"$built/examples/first"
"$built/examples/catch" >/dev/null

timeout 120 "$built/examples/catch_online" 0 127.0.0.1:27310 127.0.0.1:27311 >player0 &
timeout 120 "$built/examples/catch_online" 1 127.0.0.1:27311 127.0.0.1:27310 >player1
wait $!
[ "$(grep ^checksum player0)" = "$(tail -n 1 player1)" ] || fail "the two players of catch_online disagree"
echo "the first release's programs build and run"
