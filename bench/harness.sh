#!/bin/bash
# What the harness costs: a process for each of many tiny cases, and the audit of every built-in one.
# shellcheck source=bench/common.bash
source "$(dirname "${BASH_SOURCE[0]}")/common.bash"

{
    echo '/*!'
    echo '[config]'
    echo 'kernel_name: one'
    for ((i = 0; i < 200; i++)); do
        printf '[test]\nname: case %d\narg_out: 0 buffer int[1] %d\narg_in: 1 int %d\n' "$i" "$i" "$i"
    done
    echo '!*/'
    echo 'kernel void one(global int *out, int value) { *out = value; }'
} >tiny.cl
"$HSATEST" run --device emu 'tiny.cl:*case 0' >/dev/null

measure "run, 200 tiny cases" 3 "none" "$HSATEST" run --device emu tiny.cl
measure "run --jobs 2, 200 tiny cases" 3 "none" "$HSATEST" run --device emu --jobs 2 tiny.cl
measure "audit --quick" 1 "none" "$HSATEST" audit --quick
