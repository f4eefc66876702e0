#!/usr/bin/env bash
# Counts the instructions in one round of dacapo's entries, under callgrind. Unlike a time, the count hardly depends on
# what else the machine is doing. It is blind to cache misses, and everything runs on one thread.
set -euo pipefail

usage="usage: instructions.sh [-b BEFORE] [-c CONTESTANT] [-r ROUNDS] [-o FOLDER] BINARY [WORKLOAD...]

  BINARY         a release build of dacapo-bench
  -b BEFORE      another build, to compare with
  -c CONTESTANT  whose entries to count (default dacapo)
  -r ROUNDS      how many rounds to take the mean of (default 4)
  -o FOLDER      keep BINARY's profiles there for callgrind_annotate, as WORKLOAD.1 and so on for each method"

before='' contestant=dacapo rounds=4 work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
folder=$work/after
while getopts b:c:r:o: option; do
    case $option in
    b) before=$OPTARG ;;
    c) contestant=$OPTARG ;;
    r) rounds=$OPTARG ;;
    o) folder=$OPTARG ;;
    *) echo "$usage" >&2 && exit 2 ;;
    esac
done
shift $((OPTIND - 1))
if (($# == 0)) || [[ ! $rounds =~ ^[1-9][0-9]*$ ]]; then
    echo "$usage" >&2 && exit 2
fi
binary=$1
shift

# count BINARY WORKLOAD FOLDER: prints `instructions <tab> method` for each entry. A process for each workload keeps
# the state of the heap from depending on which others were asked for.
count() {
    local methods method number=0
    mkdir -p "$3" || return
    methods=$(valgrind --quiet --tool=callgrind --callgrind-out-file="$3/$2" \
        --toggle-collect='*::profiled_round' --dump-after='harness::trial::profile_ends' \
        "$1" --only "$contestant" --rounds "$rounds" "$2" | cut -f3) || return
    if [[ -z $methods ]]; then
        echo "error: $1 has no entry of $contestant for $2" >&2 && return 1
    fi
    while read -r method; do
        number=$((number + 1))
        awk -v rounds="$rounds" -v method="$method" '/^totals:/ { printf "%.0f\t%s\n", $2 / rounds, method }' \
            "$3/$2.$number" || return
    done <<<"$methods"
}

workloads=$("$binary" --only "$contestant" --list "$@")
if [[ -z $workloads ]]; then
    echo "error: $binary has no timed entry of $contestant for those workloads" >&2 && exit 1
fi
printf '%-22s %14s' workload instructions
[[ -z $before ]] || printf ' %14s %12s' before before/after
printf '  method\n'
for workload in $workloads; do
    counts=$(count "$binary" "$workload" "$folder")
    [[ -z $before ]] || old=$(count "$before" "$workload" "$work/before")
    while IFS=$'\t' read -r instructions method; do
        printf '%-22s %14d' "$workload" "$instructions"
        # A method that the other build lacks is compared with that build's best.
        [[ -z $before ]] || sort -n <<<"$old" | awk -F '\t' -v now="$instructions" -v method="$method" '
            NR == 1 || $2 == method { was = $1 }
            END { printf " %14.0f %12.3f", was, was / now }'
        printf '  %s\n' "$method"
    done <<<"$counts"
done
