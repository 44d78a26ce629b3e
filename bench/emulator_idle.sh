#!/bin/bash
# The emulated driver: its start, its answer to an empty packet, and the processor time that it takes when idle.
# shellcheck source=bench/common.bash
source "$(dirname "${BASH_SOURCE[0]}")/common.bash"

"$HSATEST" emulate -- "$HSATEST_BUILD_DIR/bench/emulator_idle"
