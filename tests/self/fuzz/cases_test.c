/* Each file in cases/ passes its target's checks. Those named bad-* are refused, and the others accepted. */
#include "tests/self/fuzz/targets.h"
#include "tests/self/support/support.h"

static unsigned replay_cases(const fuzz_target *target)
{
    const char *path = text(SOURCE_DIR "/tests/self/fuzz/cases/%s", target->name);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    unsigned count = 0;
    for (const char *name; folder && (name = g_dir_read_name(folder)); count++) {
        g_autofree char *bytes = NULL;
        gsize size;
        ck_assert(g_file_get_contents(text("%s/%s", path, name), &bytes, &size, NULL));
        bool accepted = fuzz_one(target, (const uint8_t *)bytes, size);
        ck_assert_msg(accepted != g_str_has_prefix(name, "bad-"), "%s/%s was %s", target->name, name,
                      accepted ? "accepted" : "refused");
    }
    return count;
}

TEST(every_case_gets_its_verdict)
{
    for (const fuzz_target *target = fuzz_targets; target->name; target++)
        ck_assert_msg(replay_cases(target) > 0, "%s has no cases", target->name);
}
