#include "ctest/sources/folder.h"

#include "ctest/sources/files.h"
#include "util/file.h"

#include <stdlib.h>

/* Sets `setting` to NULL for a blank line or a comment. */
static bool parse_line(char *line, GHashTable *keys, char **setting, ht_error *error)
{
    *setting = NULL;
    if (!*g_strstrip(line) || *line == '#')
        return true;
    char *equals = strchr(line, '=');
    if (!equals || equals == line)
        return ht_error_set(error, HT_ERROR_INPUT, "expected KEY=VALUE, but found '%.80s'", line);
    char *key = g_strchomp(g_ascii_strdown(line, equals - line));
    if (!g_hash_table_add(keys, key))
        return ht_error_set(error, HT_ERROR_INPUT, "'%.80s' is set a second time", key);
    if (g_hash_table_size(keys) > HT_MAX_PARAMS)
        return ht_error_set(error, HT_ERROR_INPUT, "there are more than %d keys", HT_MAX_PARAMS);
    *setting = g_strconcat(key, "=", g_strchug(equals + 1), NULL);
    return true;
}

char **ht_params_parse(const char *name, const char *text, size_t size, ht_error *error)
{
    g_autoptr(GStrvBuilder) settings = g_strv_builder_new();
    g_autoptr(GHashTable) keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *copy = g_strndup(text, size);
    unsigned number = 1;
    for (char *rest = copy; rest; number++) {
        g_autofree char *setting = NULL;
        if (!parse_line(strsep(&rest, "\n"), keys, &setting, error)) {
            ht_error_prefix(error, "%s:%u", name, number);
            return NULL;
        }
        if (setting)
            g_strv_builder_add(settings, setting);
    }
    return g_strv_builder_end(settings);
}

bool ht_is_case_folder(const char *path)
{
    g_autofree char *params = g_build_filename(path, HT_PARAMS_FILE, NULL);
    return g_file_test(params, G_FILE_TEST_EXISTS);
}

/* Removes `case` from the settings and returns its line. */
static char *take_case(char **settings)
{
    for (; *settings; settings++) {
        char *line = *settings;
        if (g_str_has_prefix(line, "case=")) {
            memmove(settings, settings + 1, g_strv_length(settings) * sizeof *settings);
            return line;
        }
    }
    return NULL;
}

char *ht_real_place(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path), *name = g_path_get_basename(path);
    g_autofree char *real = realpath(folder, NULL);
    return real ? g_build_filename(real, name, NULL) : g_canonicalize_filename(path, NULL);
}

/* The file of PATH:NAME, or else the copy that --save left in the folder. Either part may hold colons. */
static char *find_file(const char *folder, const char *what, const char **name, bool *is_copy)
{
    for (const char *colon = what; (colon = strchr(colon, ':')); colon++) {
        g_autofree char *path = g_strndup(what, colon - what);
        g_autofree char *original = g_build_filename(g_path_is_absolute(path) ? "/" : folder, path, NULL);
        g_autofree char *copy = g_build_filename(folder, HT_SOURCES_FOLDER, basename(path), NULL);
        *name = colon + 1;
        *is_copy = !g_file_test(original, G_FILE_TEST_IS_REGULAR);
        if (!*is_copy || g_file_test(copy, G_FILE_TEST_IS_REGULAR))
            return ht_real_place(*is_copy ? copy : original);
    }
    return NULL;
}

static const ht_entry *find_named_case(const char *folder, const char *what, bool *is_copy, ht_error *error)
{
    if (!strchr(what, ':')) {
        g_autofree char *lower = g_ascii_strdown(what, -1);
        const ht_entry *entry = ht_entry_find(NULL, lower, NULL);
        return entry ? entry : ht_entry_find(NULL, what, error);
    }
    const char *name;
    g_autofree char *file = find_file(folder, what, &name, is_copy);
    if (file)
        return ht_entry_find(file, name, error);
    ht_error_set(error, HT_ERROR_INPUT, "the file of case '%s' does not exist", what);
    return NULL;
}

static ht_entry *make_entry(const char *path, ht_folder folder)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    ht_entry *entry = ht_entry_new("", "", NULL);
    *entry = *folder.entry;
    entry->name = entry->label = g_path_get_basename(absolute);
    entry->folder = g_memdup2(&folder, sizeof folder);
    entry->library = NULL;
    entry->has_variants = false;
    return entry;
}

ht_entry *ht_folder_load(const char *path, ht_error *error)
{
    g_autofree char *file = g_build_filename(path, HT_PARAMS_FILE, NULL);
    g_autofree char *text = ht_text_load(file, HT_MAX_PARAMS_BYTES, error);
    g_auto(GStrv) settings = text ? ht_params_parse(file, text, strlen(text), error) : NULL;
    if (!settings)
        return NULL;
    g_autofree char *line = take_case(settings);
    bool is_copy = false;
    const ht_entry *named = line ? find_named_case(path, strchr(line, '=') + 1, &is_copy, error) : NULL;
    if (named)
        return make_entry(path, (ht_folder){named, g_steal_pointer(&settings), is_copy});
    if (line)
        ht_error_prefix(error, "%s", file);
    else
        ht_error_set(error, HT_ERROR_INPUT, "%s has no line case=NAME", file);
    return NULL;
}
