#!/bin/bash
# Whole runs of the built-in workloads. HSATEST_BENCH_DEVICE names the device; the default is an emulated gfx90a.
# shellcheck source=bench/common.bash
source "$(dirname "${BASH_SOURCE[0]}")/common.bash"

device=${HSATEST_BENCH_DEVICE:-emu:gfx90a}

measure "all workloads, $device" 3 "under 10 s, emulated on two cores" \
    "$HSATEST" run --device "$device" simple_convolution conv2d sobel7x7 arithmetic image_layout
measure "conv2d of 8192 x 8192, $device" 3 "under 3 s on an H100" \
    "$HSATEST" run --device "$device" conv2d --set height=8192 --set width=8192
