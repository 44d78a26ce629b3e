#!/bin/bash
# How much faster the emulator runs a kernel on all cores than on one. The data grows with the cores.
# shellcheck source=bench/against_native.bash
source "$(dirname "$0")/against_native.bash"

cores=$(nproc)
export HSATEST_EMU_TRANSLATE_ALL=1

# compare OPTION...
compare() {
    for kernel in "${kernels[@]}"; do
        echo -n "$kernel "
        for _ in 1 2; do
            for threads in 1 "$cores"; do
                seconds "$threads" emu:gfx90a "$kernel" --set scale=$(((cores + 3) / 4)) "$@"
            done | paste -s
        done | best_of_rounds
    done | awk -v cores="$cores" '
        BEGIN { printf "%-16s %11s %11s %6s %s\n", "kernel", "1 thread", cores " threads", "gain", "efficiency" }
        {
            printf "%-16s %8.2f ms %8.2f ms %6.2f %9.0f%%\n", $1, $2 * 1000, $3 * 1000, $2 / $3, 100 * $2 / $3 / cores
            logs += log($2 / $3)
        }
        END { printf "%-40s %6.2f %9.0f%%\n", "geometric mean", exp(logs / NR), 100 * exp(logs / NR) / cores }'
}

echo "The target is an efficiency of 80%:"
compare
echo
echo "With --check, for which there is no target:"
compare --check
