#!/bin/bash
# Triton's 1024 x 1024 x 1024 product of halves on the emulator's matrix cores, against OpenBLAS's of floats.
# shellcheck source=bench/common.bash
source "$(dirname "$0")/common.bash"

python=${HSATEST_TRITON:-$bench_folder/../build-triton}/bin/python
if [[ ! -x $python ]]; then
    echo "left out, since there is no $python: run './dev triton' first"
    exit
fi

echo "CPU time on one thread each (target: a ratio of at most 10)"
printf '%-13s %10s %10s %6s\n' "" emulator sgemm ratio
for gpu in gfx90a gfx942 gfx1100 gfx1201; do
    if ! "$HSATEST" devices --device "emu:$gpu" >output.txt 2>&1; then
        echo "$gpu: skipped, since it needs a newer ROCm; \`./dev run --device emu:$gpu matmul\` installs one"
        continue
    fi
    for format in f16 bf16; do
        TRITON_CACHE_DIR=$PWD/triton "$python" -B "$bench_folder/compile_triton.py" matmul $gpu matmul.hsaco $format >settings.txt
        printf '%-8s %-5s' $gpu $format
        cut -d= -f3- settings.txt | OPENBLAS_NUM_THREADS=1 HSATEST_EMU_THREADS=1 HSATEST_EMU_TRANSLATE_ALL=1 \
            xargs -d '\n' "$HSATEST" emulate --gpu $gpu -- "$HSATEST_BUILD_DIR/bench/matrix_cores" $format
    done
done
