#!/bin/bash
# What an author waits for: from saving a small kernel to its verdict on the emulator.
# shellcheck source=bench/common.bash
source "$(dirname "${BASH_SOURCE[0]}")/common.bash"

export XDG_CACHE_HOME=$PWD/cache HSATEST
"$HSATEST" new saxpy >/dev/null
cp "$bench_folder/../examples/reverse.cl" .

# Each edit adds a line, so that the cache has never seen the file.
# shellcheck disable=SC2016
edit_and_run=(sh -c 'echo "typedef int edit_$$;" | tee -a $2 >/dev/null && exec "$HSATEST" run --device emu "$1"' sh)

measure "run saxpy.c, both files edited" 7 "1.5 s" "${edit_and_run[@]}" saxpy.c "saxpy.c saxpy.cl"
measure "run saxpy.c, the kernel edited" 7 "1.5 s" "${edit_and_run[@]}" saxpy.c saxpy.cl
measure "run saxpy.c again" 11 "0.3 s" "$HSATEST" run --device emu saxpy.c
measure "run reverse.cl (two tests), edited" 7 "1.5 s" "${edit_and_run[@]}" reverse.cl reverse.cl
measure "run reverse.cl again" 11 "0.3 s" "$HSATEST" run --device emu reverse.cl
