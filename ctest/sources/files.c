/* Finds the cases in files, case folders and directories. */
#include "ctest/sources/files.h"

#include "ctest/sources/folder.h"

#include <errno.h>
#include <stdlib.h>

#define MAX_DEPTH 64

static GSList *sources;

void ht_source_register(const ht_source *source)
{
    sources = g_slist_prepend(sources, (void *)source);
}

static const ht_source *source_of(const char *path)
{
    g_autofree char *lower = g_ascii_strdown(path, -1);
    for (const GSList *link = sources; link; link = link->next) {
        const ht_source *source = link->data;
        for (const char *const *ending = source->endings; *ending; ending++)
            if (g_str_has_suffix(lower, *ending))
                return source;
    }
    return NULL;
}

bool ht_has_source_ending(const char *path)
{
    return source_of(path);
}

static int compare_strings(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static bool refuse_ending(const char *path, ht_error *error)
{
    g_autoptr(GPtrArray) endings = g_ptr_array_new();
    for (const GSList *link = sources; link; link = link->next)
        for (const char *const *ending = ((const ht_source *)link->data)->endings; *ending; ending++)
            g_ptr_array_add(endings, (char *)*ending);
    g_ptr_array_sort(endings, compare_strings);
    g_ptr_array_add(endings, NULL);
    g_autofree char *known = g_strjoinv(" ", (char **)endings->pdata);
    ht_error_set(error, HT_ERROR_INPUT, "%s is not a kind of file that holds cases", path);
    return ht_error_hint(error, "name a case folder, a directory, or a file that ends in one of %s", known);
}

static void place(ht_entry *entry, const char *path, const char *prefix)
{
    entry->path = g_intern_string(path);
    entry->label = *prefix ? g_strconcat(prefix, entry->name, NULL) : entry->name;
}

static bool load_file(const ht_source *source, const char *path, const char *prefix, const char *only,
                      GPtrArray *entries, ht_error *error)
{
    unsigned first = entries->len;
    if (!source->load(path, only, entries, error))
        return false;
    for (unsigned i = first; i < entries->len; i++)
        place(entries->pdata[i], path, prefix);
    return true;
}

static bool load_folder(const char *path, const char *prefix, GPtrArray *entries, ht_error *error)
{
    ht_entry *entry = ht_folder_load(path, error);
    if (!entry)
        return false;
    place(entry, path, prefix);
    g_ptr_array_add(entries, entry);
    return true;
}

typedef struct walk {
    GPtrArray *entries;
    GHashTable *visited; /* real paths, since links may form a loop */
    unsigned depth;
} walk;

static bool walk_directory(walk *state, const char *path, const char *prefix, ht_error *error);

static bool visit(walk *state, const char *directory, const char *name, const char *prefix, ht_error *error)
{
    g_autofree char *path = g_build_filename(directory, name, NULL);
    if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
        g_autofree char *deeper = g_strconcat(prefix, name, "/", NULL);
        return ht_is_case_folder(path) ? load_folder(path, prefix, state->entries, error)
                                       : walk_directory(state, path, deeper, error);
    }
    const ht_source *source = source_of(name);
    if (!source || !g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
        (source->holds_cases && !source->holds_cases(path)))
        return true;
    return load_file(source, path, prefix, NULL, state->entries, error);
}

static bool walk_directory(walk *state, const char *path, const char *prefix, ht_error *error)
{
    char *real = realpath(path, NULL);
    if (real && !g_hash_table_add(state->visited, real))
        return true;
    if (state->depth == MAX_DEPTH)
        return ht_error_set(error, HT_ERROR_INPUT, "%s is more than %d folders deep", path, MAX_DEPTH);
    g_autoptr(GDir) directory = g_dir_open(path, 0, NULL);
    if (!directory)
        return ht_error_set(error, HT_ERROR_INPUT, "cannot read %s: %s", path, g_strerror(errno));
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(directory));)
        if (*name != '.')
            g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, compare_strings);

    state->depth++;
    for (unsigned i = 0; i < names->len; i++)
        if (!visit(state, path, names->pdata[i], prefix, error))
            return false;
    state->depth--;
    return true;
}

bool ht_path_load(const char *path, const char *only, GPtrArray *entries, ht_error *error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
        const ht_source *source = source_of(path);
        return source ? load_file(source, path, "", only, entries, error) : refuse_ending(path, error);
    }
    if (ht_is_case_folder(path))
        return load_folder(path, "", entries, error);
    g_autoptr(GHashTable) visited = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);
    return walk_directory(&(walk){entries, visited, 0}, path, "", error);
}

static ht_entry *find_name(const GPtrArray *entries, const char *path, const char *name, ht_error *error)
{
    for (unsigned i = 0; i < entries->len; i++)
        if (g_str_equal(((const ht_entry *)entries->pdata[i])->name, name))
            return entries->pdata[i];
    ht_error_set(error, HT_ERROR_INPUT, "unknown case '%s'%s%s", name, path ? " in " : "", path ? path : "");
    return NULL;
}

const ht_entry *ht_entry_find(const char *path, const char *name, ht_error *error)
{
    g_autoptr(GPtrArray) loaded = g_ptr_array_new();
    const GPtrArray *entries = path ? loaded : ht_builtin_entries(error);
    if (!entries || (path && !ht_path_load(path, name, loaded, error)))
        return NULL;
    return find_name(entries, path, name, error);
}

const ht_entry *ht_entry_find_built(const char *path, const char *library, const char *name, ht_error *error)
{
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    ht_entry *entry =
        ht_library_load(library, path, entries, error) ? find_name(entries, path, name, error) : NULL;
    if (entry)
        place(entry, path, "");
    return entry;
}
