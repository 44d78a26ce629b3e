#!/bin/bash
# Usage: run.sh [--seconds N] [--jobs N] [TARGET...]
# Fuzzes each target, or all, for N seconds (600) of CPU time. $FUZZER is the program. Each target's corpus, log and any
# input that broke it stay in $FUZZ_DIR/TARGET, and a later run goes on from that corpus.
set -euo pipefail

here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
seconds=600
jobs=$(nproc)

while [[ ${1:-} == --* ]]; do
    if [[ ! $1 =~ ^--(seconds|jobs)$ || ! ${2:-} =~ ^[1-9][0-9]*$ ]]; then
        echo "usage: ./dev fuzz [--seconds N] [--jobs N] [TARGET...]" >&2
        exit 2
    fi
    declare "${1#--}=$2"
    shift 2
done
mapfile -t known < <(ls "$here/cases")
(($#)) || set -- "${known[@]}"
for target; do
    if [[ " ${known[*]} " != *" $target "* ]]; then
        echo "there is no target '$target'; there are: ${known[*]}" >&2
        exit 2
    fi
done

cpu_seconds() {
    awk '/^cpu: / { sum += $2 + $3 } END { printf "%d", sum }' log
}

fuzz() {
    local target=$1 folder=$FUZZ_DIR/$1 verdict=ok TIMEFORMAT='cpu: %1U %1S' left
    mkdir -p "$folder/corpus"
    cd "$folder"
    : >log
    # libFuzzer counts wall time, so on a busy machine it takes several rounds.
    while [[ $verdict == ok ]] && ((left = seconds - $(cpu_seconds), left > 0)); do
        # GLib's own allocator would hide its blocks from ASan. One allocation may be as large as a code object.
        { time FUZZ_TARGET=$target G_SLICE=always-malloc G_DEBUG=fatal-criticals UBSAN_OPTIONS=print_stacktrace=1 \
            "$FUZZER" corpus "$here/cases/$target" -max_total_time="$left" -dict="$here/words.dict" \
            -max_len=16384 -len_control=100 -timeout=60 -rss_limit_mb=2048 -malloc_limit_mb=1100 -print_final_stats=1
        } >>log 2>&1 || verdict="FAILED: see $folder/log"
    done
    awk -v target="$target" -v cpu="$(cpu_seconds)" -v verdict="$verdict" '
        /^stat::number_of_executed_units/ { inputs += $2 }
        /^#[0-9]+.* cov: / { for (i = 1; i < NF; i++) if ($i == "cov:") edges = $(i + 1) }
        END { printf "%-12s %11d %11d %6d  %s\n", target, cpu, inputs, edges, verdict }' log
    [[ $verdict == ok ]]
}

printf '%-12s %11s %11s %6s\n' target 'CPU seconds' inputs edges
export -f cpu_seconds fuzz
export here seconds
# shellcheck disable=SC2016 # the inner shell expands $1
printf '%s\n' "$@" | xargs -n 1 -P "$jobs" bash -c 'fuzz "$1"' fuzz || exit 1
