#!/bin/bash
# The plain and the tuned kernels at 8192 x 8192, beside a copy and, where nvcc is installed, NVIDIA's NPP.
# It needs a real GPU: HSATEST_BENCH_DEVICE=cl:NVIDIA ./dev bench kernels
# shellcheck source=bench/common.bash
source "$(dirname "${BASH_SOURCE[0]}")/common.bash"

if [[ ! ${HSATEST_BENCH_DEVICE:-} ]]; then
    echo "skipped: set HSATEST_BENCH_DEVICE to a real GPU, such as gpu:0 or cl:NVIDIA"
    exit 0
fi

touch npp.txt
if command -v nvcc >/dev/null; then
    nvcc -O2 -std=c++17 "$bench_folder/npp.cu" -o npp -lnppif -lnppial -lnppidei -lnpps -lnppc
    ./npp >npp.txt
fi

# figure NAME: a number from the report of the last timing.
figure() {
    grep -o "\"$1\": *[0-9.e+-]*" report.json | sed 's/.*: *//'
}

# time_case CASE SETTING...
time_case() {
    local name=$1
    shift
    "$HSATEST" bench --device "$HSATEST_BENCH_DEVICE" --budget 0.3 --json report.json "$name" "${@/#/--set=}" \
        >output.txt 2>&1 || { cat output.txt >&2 && return 1; }
}

# row LABEL CASE SETTING...: NPP's time is the one that npp.cu printed under the same label.
row() {
    local label=$1 plain
    shift
    time_case "$@" kernel=plain
    plain=$(figure device_seconds)
    time_case "$@" kernel=tuned
    awk -v label="$label" -v plain="$plain" -v tuned="$(figure device_seconds)" -v share="$(figure copy_share)" \
        -v bytes="$(figure bytes)" '
        $1 == label { npp = sprintf("%8.1f %10.2f", $2 * 1e6, tuned / $2) }
        END { printf "%-20s %8.1f %8.1f %8.0f %7.0f%% %s\n", label, plain * 1e6, tuned * 1e6, bytes / tuned / 1e9,
                     share * 100, npp }' npp.txt
}

size=(height=8192 width=8192)
printf '%-20s %8s %8s %8s %8s %8s %10s\n' "" "plain us" "tuned us" "GB/s" "of copy" "NPP us" "tuned/NPP"
row simple_convolution simple_convolution "${size[@]}"
for side in 3 5 7 9 11 13 15; do
    row "conv2d_${side}x$side" conv2d "${size[@]}" "filter=random${side}x$side"
done
row sobel7x7 sobel7x7 "${size[@]}"
for pipeline in add bitwise_chain four_inputs two_outputs; do
    row "$pipeline" arithmetic "${size[@]}" "pipeline=$pipeline"
done
row default_packing image_layout shape=4x64x512x512 direction=pack

echo
measure "run conv2d, 8192 x 8192, checked end to end" 5 "3 s" \
    "$HSATEST" run --device "$HSATEST_BENCH_DEVICE" conv2d "${size[@]/#/--set=}"
