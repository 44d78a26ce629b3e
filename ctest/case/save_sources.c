/* --save, for a case in a user's file: the folder is to work beside that file, and also far from it. */
#include "ctest/case/state.h"
#include "ctest/sources/folder.h"
#include "util/file.h"

#include <errno.h>

#define MAX_COPIED_BYTES (1 << 30)

typedef struct copier {
    const char *from, *to; /* real paths of folders; `from` ends with a slash */
    GHashTable *seen;
} copier;

static bool copy_with_includes(const copier *c, const char *path, ht_error *error);

static bool copy_includes(const copier *c, const char *path, const GString *text, ht_error *error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GRegex) directive = g_regex_new("[#.]\\h*include\\h*\"([^\"\\n]+)\"", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match_full(directive, text->str, text->len, 0, 0, &match, NULL);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1),
                        *included = g_canonicalize_filename(name, folder);
        if (!copy_with_includes(c, included, error))
            return false;
    }
    return true;
}

static bool copy_with_includes(const copier *c, const char *path, ht_error *error)
{
    if (!g_str_has_prefix(path, c->from) || !g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
        !g_hash_table_add(c->seen, g_strdup(path)))
        return true;
    g_autofree char *copy = g_build_filename(c->to, path + strlen(c->from), NULL);
    g_autofree char *folder = g_path_get_dirname(copy);
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return ht_error_set(error, HT_ERROR_SYSTEM, "cannot create %s: %s", folder, g_strerror(errno));
    g_autoptr(GString) text = ht_file_read(path, MAX_COPIED_BYTES, error);
    return text && ht_file_save(copy, text->str, text->len, error) && copy_includes(c, path, text, error);
}

static bool copy_sources(const ht_case *t, const char *file, const char *folder, ht_error *error)
{
    g_autofree char *from = g_strndup(file, strrchr(file, '/') + 1 - file);
    g_autofree char *to = g_build_filename(folder, HT_SOURCES_FOLDER, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    copier c = {from, to, seen};
    bool copied = copy_with_includes(&c, file, error);
    g_autoptr(GList) programs = g_hash_table_get_keys(t->programs);
    for (const GList *link = programs; link && copied; link = link->next) {
        g_autofree char *program = ht_real_place(link->data);
        copied = copy_with_includes(&c, program, error);
    }
    return copied;
}

/* Both are real paths, and `folder` ends with a slash. */
static char *relative_path(const char *file, const char *folder)
{
    size_t shared = 0;
    for (size_t i = 0; folder[i] && folder[i] == file[i]; i++)
        shared = folder[i] == '/' ? i + 1 : shared;
    GString *path = g_string_new(NULL);
    for (const char *slash = folder + shared; (slash = strchr(slash, '/')); slash++)
        g_string_append(path, "../");
    return g_string_free(g_string_append(path, file + shared), FALSE);
}

char *ht_save_sources(const ht_case *t, ht_error *error)
{
    const ht_entry *entry = t->job.entry->folder ? t->job.entry->folder->entry : t->job.entry;
    const char *name = entry->base ? entry->base : entry->name;
    if (!entry->path)
        return g_strdup(name);
    g_autofree char *params = g_build_filename(t->job.save, HT_PARAMS_FILE, NULL),
                    *folder = ht_real_place(params);
    strrchr(folder, '/')[1] = '\0';
    g_autofree char *file = ht_real_place(entry->path), *relative = relative_path(file, folder);
    return copy_sources(t, file, folder, error) ? g_strconcat(relative, ":", name, NULL) : NULL;
}
