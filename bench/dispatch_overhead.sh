#!/bin/bash
# What the wrapper adds to a dispatch. The emulator answers sooner than a GPU does, so the ratio is at its worst.
# shellcheck source=bench/common.bash
source "$(dirname "$0")/common.bash"

"$HSATEST" compile "$bench_folder/../gpu_kernels/runtime/basic.cl" --gpu gfx90a -o basic.co \
    --options="-cl-std=CL2.0 -mcode-object-version=5"
"$HSATEST" emulate -- "$HSATEST_BUILD_DIR/bench/dispatch_overhead" basic.co
