#include "ctest/sources/folder.h"

#include "ctest/sources/files.h"
#include "util/file.h"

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

/* A built-in case, or PATH:NAME with a path that may be relative to the folder. */
static const ht_entry *find_named_case(const char *folder, const char *name, ht_error *error)
{
    if (!strchr(name, ':')) {
        g_autofree char *lower = g_ascii_strdown(name, -1);
        const ht_entry *entry = ht_entry_find(NULL, lower, NULL);
        return entry ? entry : ht_entry_find(NULL, name, error);
    }
    g_autofree char *whole = g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(folder, name, NULL);
    const char *inner;
    g_autofree char *file = ht_split_what(whole, &inner);
    if (file && g_file_test(file, G_FILE_TEST_IS_REGULAR))
        return ht_entry_find(file, inner, error);
    ht_error_set(error, HT_ERROR_INPUT, "the file of case '%s' does not exist", name);
    return NULL;
}

static ht_entry *make_entry(const char *path, const ht_entry *named, char **settings)
{
    ht_folder *folder = g_new(ht_folder, 1);
    *folder = (ht_folder){named, settings};
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    ht_entry *entry = ht_entry_new("", "", NULL);
    *entry = *named;
    entry->name = entry->label = g_path_get_basename(absolute);
    entry->folder = folder;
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
    const ht_entry *named = line ? find_named_case(path, strchr(line, '=') + 1, error) : NULL;
    if (named)
        return make_entry(path, named, g_steal_pointer(&settings));
    if (line)
        ht_error_prefix(error, "%s", file);
    else
        ht_error_set(error, HT_ERROR_INPUT, "%s has no line case=NAME", file);
    return NULL;
}
