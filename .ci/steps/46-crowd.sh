#!/usr/bin/env bash
# 32 players on bad links, in simulated time. Naming arcade keeps the features of its release build, which is then reused.
set -euo pipefail

cargo test --release --locked -p arcade -p dacapo-online --test online thirty_two -- --nocapture
