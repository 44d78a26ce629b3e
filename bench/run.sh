#!/bin/bash
# Runs the benchmarks in this folder: all of them, or the named ones. `./dev bench` builds and calls this.
set -uo pipefail

folder=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
export HSATEST_BUILD_DIR=${HSATEST_BUILD_DIR:-${folder%/*}/build}
export HSATEST=${HSATEST:-$HSATEST_BUILD_DIR/bin/hsatest}

known=()
for script in "$folder"/*.sh; do
    [[ $script == */run.sh ]] || known+=("$(basename "$script" .sh)")
done
for name; do
    if [[ $name == run || ! -e $folder/$name.sh ]]; then
        echo "there is no benchmark '$name'; there are: ${known[*]}" >&2
        exit 2
    fi
done

echo "$(sed -n 's/^model name\s*: //p' /proc/cpuinfo | head -n 1), $(nproc) cores, load $(cut -d' ' -f1 /proc/loadavg)"
status=0
for name in "${@:-${known[@]}}"; do
    printf '\n== %s\n' "$name"
    bash "$folder/$name.sh" || status=1
done
exit $status
