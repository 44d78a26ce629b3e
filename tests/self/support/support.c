#include "tests/self/support/support.h"

#include <sys/wait.h>

/* Keeps `pointer` reachable, so that tests free nothing and LeakSanitizer reports only the product. */
static void *keep(void *pointer)
{
    static GSList *kept;
    kept = g_slist_prepend(kept, pointer);
    return pointer;
}

outcome run_argv(const char *const *argv)
{
    char *out, *err;
    int status;
    GError *error = NULL;
    if (!g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &out, &err, &status,
                      &error))
        ck_abort_msg("%s", error->message);
    return (outcome){
        .status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
        .out = keep(out),
        .err = keep(err),
        .all = text("%s%s", out, err),
    };
}

const char *text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *result = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return keep(result);
}

void write_file(const char *path, const char *contents)
{
    g_autofree char *folder = g_path_get_dirname(path);
    ck_assert_int_eq(g_mkdir_with_parents(folder, 0755), 0);
    ck_assert_msg(g_file_set_contents(path, contents, -1, NULL), "cannot write %s", path);
}

const char *read_file(const char *path)
{
    char *contents;
    ck_assert_msg(g_file_get_contents(path, &contents, NULL, NULL), "cannot read %s", path);
    return keep(contents);
}

json_t *read_json(const char *path)
{
    json_error_t error;
    json_t *root = json_load_file(path, 0, &error);
    ck_assert_msg(root, "%s:%d: %s", path, error.line, error.text);
    return keep(root);
}
