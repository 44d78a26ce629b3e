#!/bin/bash
# Merges the reports of 1,000 nodes of 8 GPUs. Each is a copy of a real report of every built-in case.
# shellcheck source=bench/common.bash
source "$(dirname "${BASH_SOURCE[0]}")/common.bash"

"$HSATEST" run --device emu --json node.json >run.txt
mkdir nodes
"$HSATEST_BUILD_DIR/bench/cluster_reports" node.json 1000 8 nodes

export expected_status=1
measure "report" 3 "10 s, 1000 MB" "$HSATEST" report --expect-nodes 'node[1-1000]' nodes
tail -n 1 output.txt
measure "report --json --html" 3 "10 s, 1000 MB" "$HSATEST" report --json all.json --html all.html nodes
du -sh nodes all.json all.html
