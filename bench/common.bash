# shellcheck shell=bash
# What the benchmark scripts share. Sourcing it moves into an empty folder, which is removed at the end.
set -euo pipefail
export LC_ALL=C

bench_folder=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
HSATEST_BUILD_DIR=$(realpath "${HSATEST_BUILD_DIR:-$bench_folder/../build}")
HSATEST=$(realpath "${HSATEST:-$HSATEST_BUILD_DIR/bin/hsatest}")

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit

# Prints the median of the numbers on standard input.
median() {
    sort -g | awk '{ values[NR] = $1 } END { print (values[int((NR + 1) / 2)] + values[int(NR / 2) + 1]) / 2 }'
}

# measure LABEL RUNS TARGET COMMAND...
# Prints the command's median wall and CPU times, and the most memory that any one of its processes held. The
# command must end with $expected_status, which is 0 unless it is set.
measure() {
    local label=$1 runs=$2 target=$3 run start status
    shift 3
    rm -f seconds.txt usage.txt
    for ((run = 0; run < runs; run++)); do
        start=$EPOCHREALTIME status=0
        env time --quiet --format='%M %U %S' --append --output=usage.txt "$@" >output.txt 2>&1 || status=$?
        awk "BEGIN { print $EPOCHREALTIME - $start }" >>seconds.txt
        if ((status != ${expected_status:-0})); then
            echo "$label: exit status $status" >&2
            tail output.txt >&2
            return 1
        fi
    done
    printf '%-46s %7.3f s %7.2f CPU-s %5d MB   target: %s\n' "$label" "$(median <seconds.txt)" \
        "$(awk '{ print $2 + $3 }' usage.txt | median)" \
        $(($(cut -d' ' -f1 usage.txt | sort -n | tail -n 1) * 1024 / 1000000)) "$target"
}
