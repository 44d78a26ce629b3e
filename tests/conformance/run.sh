#!/bin/bash
# Runs piglit's OpenCL program tests from where its package installed them. docs/conformance.md has the results.
set -euo pipefail

here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
hsatest=$(realpath "${HSATEST:-$here/../../build/bin/hsatest}")
reports=$(realpath -m "$(dirname "$hsatest")/../conformance")
new_rocm=${HSATEST_NEW_ROCM:-${ROCM_PATH:-}}
least_passes=4000

usage() {
    cat <<'END'
Usage: ./dev conformance [--sample] [TARGET...] [-- OPTION...]

A TARGET is an emulated GPU such as gfx90a, or any --device of hsatest, such as gpu:0 or cl. By default they are
gfx90a and gfx1030, and also gfx942, gfx1100 and gfx1201 if HSATEST_NEW_ROCM or ROCM_PATH names ROCm 6.3 or later.
--sample runs only the cases in tests/conformance/sample.txt. Each OPTION goes to `hsatest run`.
PIGLIT_DIR names piglit's folder, if it is not where Debian puts it.
END
}

find_piglit() {
    local folder
    for folder in "${PIGLIT_DIR:-}" /usr/lib/*/piglit /usr/lib*/piglit; do
        [[ -n $folder && -d $folder/generated_tests/cl ]] && realpath "$folder" && return
    done
    echo "piglit's OpenCL tests are not installed: install piglit, or set PIGLIT_DIR" >&2
    return 1
}

count() {
    grep -cE "\"status\": *\"($2)\"" "$1" || true
}

# run_on TARGET: prints a line of the table, and fails unless the target conforms.
run_on() {
    local target=$1 device=$1 rocm=${ROCM_PATH:-} status=0
    local stem=$reports/${target//[^[:alnum:]]/_}$suffix
    [[ $target != gfx* ]] || device=emu:$target
    [[ ! $target =~ ^gfx(94|11|12) ]] || rocm=$new_rocm
    rm -f "$stem.json"
    ROCM_PATH=$rocm "$hsatest" run --device "$device" --seed 1 --jobs "$(nproc)" --json "$stem.json" \
        --baseline "$here/known-failures.txt" "${options[@]}" --exact -- "${cases[@]}" >"$stem.log" 2>&1 || status=$?
    touch "$stem.json"

    local passes
    passes=$(count "$stem.json" pass)
    printf '%-10s %6d %6d %6d %6d\n' "$target" "$passes" "$(count "$stem.json" xfail)" \
        "$(count "$stem.json" skip)" "$(count "$stem.json" 'fail|crash|timeout|xpass')"
    ((status == 0 && passes >= least_passes)) && return
    echo "$target does not conform; $least_passes must pass and none may fail. The end of $stem.log:" >&2
    tail -n 30 "$stem.log" >&2
    return 1
}

suffix='' targets=()
while (($#)) && [[ $1 != -- ]]; do
    case $1 in
    --sample) suffix=-sample ;;
    -h | --help) usage && exit ;;
    -*) usage >&2 && exit 2 ;;
    *) targets+=("$1") ;;
    esac
    shift
done
options=("${@:2}")

if ((${#targets[@]} == 0)); then
    targets=(gfx90a gfx1030)
    if [[ -n $new_rocm ]]; then
        targets+=(gfx942 gfx1100 gfx1201)
    else
        echo "Leaving out gfx942, gfx1100 and gfx1201: set HSATEST_NEW_ROCM to ROCm 6.3 or later" >&2
    fi
fi

piglit=$(find_piglit)
if [[ -n $suffix ]]; then
    mapfile -t cases < <(grep -v '^#' "$here/sample.txt")
    least_passes=${#cases[@]}
else
    cases=(tests/cl/program/execute generated_tests/cl)
fi
cases=("${cases[@]/#/$piglit/}")

mkdir -p "$reports"
echo "Reports and logs go to $reports"
printf '%-10s %6s %6s %6s %6s\n' target pass known skip fail
verdict=0
for target in "${targets[@]}"; do
    run_on "$target" || verdict=1
done
exit $verdict
