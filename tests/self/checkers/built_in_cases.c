/* The built-in cases are correct, and so give no finding. */
#include "tests/self/checkers/corpus.h"

TEST_LOOP(built_in_cases_give_no_finding, CHECKED_GPU_COUNT)
{
    outcome result =
        HSATEST("run", "--check", "--device", text("emu:%s", checked_gpus[_i]), "--seed", "1", "*/*sweep",
                "runtime/atomics", "runtime/code", "runtime/copies", "runtime/dispatch");
    assert_status(result, 0);
}
