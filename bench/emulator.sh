#!/bin/bash
# The emulator against PoCL on the same plain kernels, and its scaling with threads and with data.
# shellcheck source=bench/common.bash
source "$(dirname "$0")/common.bash"

cases=$bench_folder/plain/plain.c
cores=$(nproc)

# seconds THREADS DEVICE KERNEL OPTION...: prints the fastest sample, and leaves the peak memory in a file.
seconds() {
    POCL_MAX_PTHREAD_COUNT=$1 HSATEST_EMU_THREADS=$1 env time --format=%M --output=kilobytes.txt \
        "$HSATEST" bench --device "$2" --budget 0.2 --json times.json "$cases:$3" "${@:4}" >output.txt || {
        cat output.txt >&2
        return 1
    }
    jq '.results[0].least_seconds' times.json
}

# A shared machine's speed drifts, so a kernel's configurations are timed in turn, and each keeps its best round.
side_by_side() {
    for _ in 1 2 3; do
        seconds 1 cl:pthread "$1"
        seconds 1 emu:gfx90a "$1"
        seconds 1 emu:gfx1030 "$1"
        seconds "$cores" emu:gfx90a "$1"
        HSATEST_EMU_INTERPRET=1 seconds 1 emu:gfx90a "$1"
    done | awk -v kernel="$1" '
        { column = (NR - 1) % 5; if (NR <= 5 || $1 < best[column]) best[column] = $1 }
        END { print kernel, best[0], best[1], best[2], best[3], best[4] }'
}

for kernel in $("$HSATEST" list "$cases"); do
    side_by_side "$kernel"
done >table.txt

echo "One thread each: PoCL's time, and the emulator's as a multiple of it (targets: convolve3 1.5, mean 2, any 8)"
awk -v cores="$cores" '
    BEGIN { printf "%-16s %9s %8s %8s   gain from %d threads, and from translation\n", "kernel", "PoCL", "gfx90a", "gfx1030", cores }
    {
        printf "%-16s %6.1f ms %8.2f %8.2f %8.2f %8.2f\n", $1, $2 * 1000, $3 / $2, $4 / $2, $3 / $5, $6 / $3
        wave64 += log($3 / $2); wave32 += log($4 / $2); gain += log($3 / $5); translation += log($6 / $3)
    }
    END {
        printf "%-26s %8.2f %8.2f %8.2f %8.2f\n", "geometric mean",
            exp(wave64 / NR), exp(wave32 / NR), exp(gain / NR), exp(translation / NR)
    }
' table.txt

echo "Ten times the data (targets: at most 11 times the time, and 150 MB that does not grow with the data)"
for kernel in convolve3 reduce; do
    for scale in 1 10; do
        seconds "$cores" emu:gfx90a $kernel --set scale=$scale
        cat kilobytes.txt
    done | paste -s | awk -v kernel=$kernel '{
        printf "%-16s %6.2f times the time, %4.0f MB fixed\n", kernel, $3 / $1, ($2 - ($4 - $2) / 9) * 1024 / 1e6 }'
done
