/* `hsatest emulate --check` on unmodified HIP programs. */
#include "tests/self/support/support.h"

static const char *const gpus[] = {GPUS};

#define CHECK(gpu, ...) \
    HSATEST("emulate", "--check", "--gpu", gpu, "--json", "report.json", "--", __VA_ARGS__)

TEST_LOOP(correct_programs_give_no_finding, G_N_ELEMENTS(gpus))
{
    assert_status(CHECK(gpus[_i], PROGRAM_DIR "/features", "launch", "memsets", "copies", "streams", "graph",
                        "pool", "threads", "pinned", "managed", "shuffles", "atomics", "symbols", "heap",
                        "print"),
                  0);
    assert_status(CHECK(gpus[_i], PROGRAM_DIR "/primitives", "sort", "scan", "reduce"), 0);
    assert_status(CHECK(gpus[_i], PROGRAM_DIR "/bugs", "correct"), 0);
}

TEST_LOOP(bugs_give_their_kind_and_line_and_set_the_exit_status, G_N_ELEMENTS(gpus))
{
    static const char *const runs[][5] = {
        {"overrun", "variable_overrun", "short_upload", "lost_update", "divergent_barrier"},
        {"after_free", "copied_garbage"},
    };
    g_auto(GStrv) lines = g_strsplit(read_file(SOURCE_DIR "/tests/self/hip/bugs.hip"), "\n", 0);
    for (size_t run = 0; run < G_N_ELEMENTS(runs); run++) {
        const char *const *names = runs[run];
        outcome result =
            CHECK(gpus[_i], PROGRAM_DIR "/bugs", names[0], names[1], names[2], names[3], names[4]);
        assert_status(result, 1);
        assert_contains(result.err,
                        run ? "which was freed" : "ends 4 bytes past the end of the 4096-byte buffer");
        json_t *results = json_object_get(read_json("report.json"), "results");
        json_t *findings = json_object_get(json_array_get(results, 0), "findings");
        size_t count = run ? 2 : 5;
        ck_assert_msg(json_array_size(findings) == count, "%.3000s", result.err);
        for (size_t i = 0; i < count; i++) {
            const char *kind, *file;
            int line;
            ck_assert(json_unpack(json_array_get(findings, i), "{ss ss si}", "kind", &kind, "file", &file,
                                  "line", &line) == 0);
            assert_contains(file, "bugs.hip");
            assert_contains(lines[line - 1], text("finds %s in ", kind));
            assert_contains(lines[line - 1], names[i]);
        }
    }
}
