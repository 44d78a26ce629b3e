/* What the project's own Check suites share. Each test runs in its own process and its own empty folder. */
#ifndef TESTS_SELF_SUPPORT_H
#define TESTS_SELF_SUPPORT_H

#include <check.h>
#include <glib.h>
#include <jansson.h>
#include <string.h>

#define HSATEST_PROGRAM BUILD_DIR "/bin/hsatest"

void register_test(const TTest *test, int rounds);

/* Defines and registers a test that runs `rounds` times, with `_i` counting from 0. */
#define TEST_LOOP(name, rounds) \
    static void name##_body(int _i); \
    __attribute__((constructor)) static void name##_register(void) \
    { \
        static const TTest test = {#name, name##_body, __FILE__, __LINE__}; \
        register_test(&test, (rounds)); \
    } \
    static void name##_body(int _i G_GNUC_UNUSED)

#define TEST(name) TEST_LOOP(name, 1)

/* A finished program. The text lives until the test ends. */
typedef struct outcome {
    int status; /* the exit status, or 128 plus the signal */
    const char *out;
    const char *err;
    const char *all; /* out, then err */
} outcome;

outcome run_argv(const char *const *argv);
#define RUN(...) run_argv((const char *const[]){__VA_ARGS__, NULL})
#define HSATEST(...) RUN(HSATEST_PROGRAM, __VA_ARGS__)

/* Formats text that lives until the test ends. */
const char *text(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Creates missing folders too. */
void write_file(const char *path, const char *contents);

/* Both results live until the test ends. */
const char *read_file(const char *path);
json_t *read_json(const char *path);

#define assert_status(result, wanted) \
    do { \
        outcome result_ = (result); \
        ck_assert_msg(result_.status == (wanted), "exit status %d, not %d:\n%.3000s", result_.status, \
                      (wanted), result_.all); \
    } while (0)

#define assert_contains(haystack, needle) \
    do { \
        const char *haystack_ = (haystack), *needle_ = (needle); \
        ck_assert_msg(strstr(haystack_, needle_), "no \"%s\" in:\n%.3000s", needle_, haystack_); \
    } while (0)

#define assert_lacks(haystack, needle) \
    do { \
        const char *haystack_ = (haystack), *needle_ = (needle); \
        ck_assert_msg(!strstr(haystack_, needle_), "\"%s\" in:\n%.3000s", needle_, haystack_); \
    } while (0)

#endif
