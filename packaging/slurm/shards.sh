#!/bin/bash
# Runs one suite in shards, as a Slurm job array with one GPU for each task, and merges the reports.
#
#     SBATCH_PARTITION=gpu shards.sh COUNT FOLDER [ARGUMENT...]
#
# Start it on a login node: it submits the array and waits. FOLDER is new or empty, on a file system that the
# nodes share. The arguments go to `hsatest run`, and sbatch takes its options from its SBATCH_* variables.
# HSATEST names the program, and HSATEST_SEED repeats a run.
set -euo pipefail

hsatest=${HSATEST:-hsatest}

if [[ ${1:-} == --task ]]; then
    exec "$hsatest" run --seed "${HSATEST_SEED:-$SLURM_ARRAY_JOB_ID}" \
        --shard "$SLURM_ARRAY_TASK_ID/$2" --json "$3/shards/$SLURM_ARRAY_TASK_ID.json" "${@:4}"
fi

if [[ $# -lt 2 || ! $1 =~ ^[1-9][0-9]*$ || $2 == -* ]]; then
    echo "usage: shards.sh COUNT FOLDER [ARGUMENT...]" >&2
    exit 2
fi
count=$1
folder=$(realpath -m -- "$2")
shift 2
# Not the default device, with which a node that has lost its GPUs would pass on the emulator.
[[ " $*" =~ \ (--device|-d) ]] || set -- --device gpu "$@"

# An earlier run's report would stand in for a shard that now gives none.
if [[ -d $folder && -n $(ls -A "$folder") ]]; then
    echo "shards.sh: $folder is not empty" >&2
    exit 2
fi
mkdir -p "$folder/shards"

# The merged report is the verdict: it fails for a shard that failed or is missing, not for one that skipped.
sbatch --wait --job-name=hsatest-shards --array="1-$count" --gres="${SBATCH_GRES:-gpu:1}" \
    --output="${folder//%/%%}/shards/%a.log" "${BASH_SOURCE[0]}" --task "$count" "$folder" "$@" ||
    echo "Each shard's output is in $folder/shards" >&2
exec "$hsatest" report --html "$folder/report.html" --junit "$folder/report.xml" "$folder/shards"
