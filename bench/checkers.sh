#!/bin/bash
# What --check costs: time with all checks over PoCL's with none, and memory over the buffers' size.
# shellcheck source=bench/against_native.bash
source "$(dirname "$0")/against_native.bash"

export HSATEST_EMU_TRANSLATE_ALL=1

# compare LABEL KERNEL OPTION...: prints the label, PoCL's time, and gfx90a's and gfx1030's with checks.
compare() {
    echo -n "$1 "
    for _ in 1 2 3; do
        {
            seconds 1 cl:pthread "${@:2}"
            seconds 1 emu:gfx90a "${@:2}" --check
            seconds 1 emu:gfx1030 "${@:2}" --check
        } | paste -s
    done | best_of_rounds
}

print_ratios() {
    awk 'BEGIN { printf "%-18s %9s %8s %8s\n", "kernel", "PoCL", "gfx90a", "gfx1030" }
        { printf "%-18s %6.1f ms %8.1f %8.1f\n", $1, $2 * 1000, $3 / $2, $4 / $2; a += log($3 / $2); b += log($4 / $2) }
        END { printf "%-28s %8.1f %8.1f\n", "geometric mean", exp(a / NR), exp(b / NR) }'
}

echo "One thread each, with all checks, over PoCL's time without any (targets: mean 5, any 10)"
for kernel in "${kernels[@]}"; do
    compare "$kernel" "$kernel"
done | print_ratios

cases=$bench_folder/checkers/patterns.c
mapfile -t patterns < <(sed -n 's/^PATTERN(\(.*\))$/\1/p' "$bench_folder/checkers/patterns.cl")
side=2048

echo "The ways of using memory that cost the checkers most"
for pattern in "${patterns[@]}"; do
    budget=0.1 compare "$pattern" pattern --set "kernel=$pattern" --set side=$side
done | print_ratios

# peak_kilobytes PATTERN OPTION...: of a second run, so that no compiler's counts.
peak_kilobytes() {
    for _ in 1 2; do
        on run "$(nproc)" emu:gfx90a pattern --set "kernel=$1" --set side=$side "${@:2}"
    done
    cut -d' ' -f2 usage.txt
}

buffers=$((2 * 4 * side * side))
echo "What they add to the memory of $((buffers / 1000000)) MB of buffers (target: at most 3 times that)"
for pattern in "${patterns[@]}"; do
    awk -v label="$pattern" -v buffers=$buffers -v plain="$(peak_kilobytes "$pattern")" \
        -v checked="$(peak_kilobytes "$pattern" --check)" \
        'BEGIN { added = (checked - plain) * 1024; printf "%-18s %6d MB %6.1f times\n", label, added / 1e6, added / buffers }'
done
