#!/bin/bash
# The emulator against PoCL on the same plain kernels, and its scaling with threads and with data.
# shellcheck source=bench/common.bash
source "$(dirname "$0")/common.bash"

cases=$bench_folder/plain/plain.c
cores=$(nproc)

# time_cases THREADS DEVICE ARGUMENT...: prints each case's name and median seconds.
time_cases() {
    POCL_MAX_PTHREAD_COUNT=$1 HSATEST_EMU_THREADS=$1 \
        "$HSATEST" bench --device "$2" --budget 0.5 --json times.json "${@:3}" >output.txt || {
        cat output.txt >&2
        return 1
    }
    jq -r '.results[] | "\(.case) \(.median_seconds)"' times.json
}

time_cases 1 cl:pthread "$cases" >native.txt
time_cases 1 emu:gfx90a "$cases" >wave64.txt
time_cases 1 emu:gfx1030 "$cases" >wave32.txt
time_cases "$cores" emu:gfx90a "$cases" >threads.txt

echo "One thread each: PoCL's time, and the emulator's as a multiple of it (targets: convolve3 1.5, mean 2, any 8)"
paste native.txt wave64.txt wave32.txt threads.txt | awk -v cores="$cores" '
    BEGIN { printf "%-16s %9s %8s %8s   gain from %d threads\n", "kernel", "PoCL", "gfx90a", "gfx1030", cores }
    {
        printf "%-16s %6.1f ms %8.2f %8.2f %8.2f\n", $1, $2 * 1000, $4 / $2, $6 / $2, $4 / $8
        wave64 += log($4 / $2); wave32 += log($6 / $2); gain += log($4 / $8)
    }
    END { printf "%-26s %8.2f %8.2f %8.2f\n", "geometric mean", exp(wave64 / NR), exp(wave32 / NR), exp(gain / NR) }'

echo "Ten times the data (target: at most 11 times the time)"
for scale in 1 10; do
    time_cases "$cores" emu:gfx90a "$cases:convolve3" "$cases:reduce" --set scale=$scale >"scale$scale.txt"
done
paste scale1.txt scale10.txt | awk '{ printf "%-16s %6.2f times the time\n", $1, $4 / $2 }'

"$HSATEST_BUILD_DIR/bench/translated_convolution" | awk -v native="$(awk '$1 == "convolve3" { print $2 }' native.txt)" \
    -v emulated="$(awk '$1 == "convolve3" { print $2 }' wave64.txt)" '{
    printf "convolve3 as a translator would leave it: %.1f ms, %.2f times PoCL, %.1f times faster than the emulator\n",
        $1 * 1000, $1 / native, emulated / $1 }'
