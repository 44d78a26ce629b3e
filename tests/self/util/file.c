#include "arrays.h"

#include "util/file.h"

#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#define BYTES(literal) \
    { \
        literal, sizeof(literal) - 1 \
    }

static const struct {
    const char *bytes;
    size_t size;
} spellings[] = {
    BYTES("a\n\nb"),
    BYTES("a\r\n\r\nb"),
    BYTES("a\r\rb"),
    BYTES("\357\273\277a\r\n\nb"),
    BYTES("\377\376a\0\r\0\n\0\n\0b\0"),
    BYTES("\376\377\0a\0\n\0\n\0b"),
};

TEST_LOOP(text_is_the_same_however_it_was_saved, G_N_ELEMENTS(spellings))
{
    ck_assert(ht_file_save("a.txt", spellings[_i].bytes, spellings[_i].size, NULL));
    g_autofree char *contents = ht_text_load("a.txt", 100, NULL);
    ck_assert_pstr_eq(contents, "a\n\nb");
}

TEST(what_is_not_short_text_is_refused)
{
    ck_assert(ht_file_save("a.txt", "a\0b", 3, NULL));
    assert_refused(ht_text_load("a.txt", 100, &error), "NUL");
    assert_refused(ht_text_load("a.txt", 2, &error), "limit of 2 bytes");
    assert_refused(ht_text_load("/dev/zero", 1000, &error), "limit");
}

TEST(a_write_that_runs_out_of_room_leaves_the_earlier_file)
{
    static const char large[1 << 20];
    write_file("out/a", "earlier");
    signal(SIGXFSZ, SIG_IGN);
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){sizeof large / 2, sizeof large / 2}), 0);
    ht_error error;
    ck_assert(!ht_file_save("out/a", large, sizeof large, &error));
    ck_assert_str_eq(error.message, "cannot write out/a: File too large");
    ck_assert_str_eq(read_file("out/a"), "earlier");
    ck_assert_str_eq(RUN("ls", "-A", "out").out, "a\n");
}

TEST(a_link_is_followed_and_kept)
{
    write_file("out/other", "");
    ck_assert_int_eq(symlink("target", "out/link"), 0);
    ck_assert(ht_file_save("out/link", "new", 3, NULL));
    ck_assert_str_eq(read_file("out/target"), "new");
    ck_assert(g_file_test("out/link", G_FILE_TEST_IS_SYMLINK));
    assert_refused(ht_file_save("missing/a", "", 0, &error), "cannot write missing/a");
    assert_refused(ht_file_save("out", "", 0, &error), "directory");
}
