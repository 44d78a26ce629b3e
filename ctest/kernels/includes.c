#include "ctest/kernels/includes.h"

#include "ctest/kernels/source.h"
#include "util/file.h"

#include <string.h>

enum { MAX_DEPTH = 64 };

typedef struct paster {
    GString *output;
    GRegex *directive;
    GPtrArray *open_files; /* canonical paths, outermost first */
} paster;

void ht_append_line_marker(GString *text, const char *directive, unsigned line, const char *path)
{
    g_string_append_printf(text, "%s %u \"", directive, line);
    for (const char *c = path; *c; c++)
        if (*c == '"' || *c == '\\' || g_ascii_iscntrl(*c))
            g_string_append_printf(text, "\\%03o", (unsigned char)*c);
        else
            g_string_append_c(text, *c);
    g_string_append(text, "\"\n");
}

/* Whether a block comment is open at the end of the line, given whether one was at its start. */
static bool ends_in_comment(const char *line, bool in_comment)
{
    char quote = 0;
    for (const char *c = line; *c; c++) {
        if (in_comment) {
            in_comment = !(c[0] == '*' && c[1] == '/');
            c += !in_comment;
        } else if (quote) {
            if (*c == quote)
                quote = 0;
            c += c[0] == '\\' && c[1];
        } else if (*c == '"' || *c == '\'') {
            quote = *c;
        } else if (c[0] == '/' && c[1] == '/') {
            break;
        } else if (c[0] == '/' && c[1] == '*') {
            in_comment = true;
            c++;
        }
    }
    return in_comment;
}

static bool paste(paster *p, const char *path, const char *text, ht_error *error);

static bool paste_file(paster *p, const char *path, ht_error *error)
{
    g_autofree char *canonical = g_canonicalize_filename(path, NULL);
    /* A file that includes itself has a guard, which would leave nothing of the inner copy. */
    if (g_ptr_array_find_with_equal_func(p->open_files, canonical, g_str_equal, NULL))
        return true;
    if (p->open_files->len > MAX_DEPTH || p->output->len > HT_MAX_SOURCE_BYTES)
        return ht_error_set(error, HT_ERROR_INPUT, "%s: includes nest over %d deep or come to over %u MiB",
                            path, MAX_DEPTH, HT_MAX_SOURCE_BYTES >> 20);
    g_autofree char *text = ht_text_load(path, HT_MAX_SOURCE_BYTES, error);
    if (!text)
        return false;

    /* "#pragma once" means nothing in pasted text, so it becomes a guard. */
    bool once = g_regex_match_simple("^\\h*#\\h*pragma\\h+once\\b", text, G_REGEX_MULTILINE | G_REGEX_RAW, 0);
    g_autofree char *guard = g_compute_checksum_for_string(G_CHECKSUM_MD5, text, -1);
    if (once)
        g_string_append_printf(p->output, "#ifndef HT_ONCE_%s\n#define HT_ONCE_%s\n", guard, guard);
    bool pasted = paste(p, path, text, error);
    if (once)
        g_string_append(p->output, "#endif\n");
    return pasted;
}

static char *included_file(const char *includer, const char *name)
{
    g_autofree char *folder = g_path_get_dirname(includer);
    g_autofree char *path = g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer(&path) : NULL;
}

static bool paste(paster *p, const char *path, const char *text, ht_error *error)
{
    g_ptr_array_add(p->open_files, g_canonicalize_filename(path, NULL));
    ht_append_line_marker(p->output, "#line", 1, path);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    bool in_comment = false, has_pasted = false;
    for (unsigned i = 0; lines[i]; i++) {
        g_autoptr(GMatchInfo) match = NULL;
        bool is_directive =
            !in_comment && strchr(lines[i], '#') && g_regex_match(p->directive, lines[i], 0, &match);
        g_autofree char *name = is_directive ? g_match_info_fetch_named(match, "file") : NULL;
        g_autofree char *branch = is_directive ? g_match_info_fetch_named(match, "branch") : NULL;
        g_autofree char *file = name && *name ? included_file(path, name) : NULL;
        bool is_branch = branch && *branch;
        bool is_once = is_directive && !is_branch && !(name && *name);
        in_comment = ends_in_comment(lines[i], in_comment);

        if (file) {
            if (!paste_file(p, file, error))
                return false;
            ht_append_line_marker(p->output, "#line", i + 1, path);
            has_pasted = true;
        }
        g_string_append(p->output, !file && !is_once ? lines[i] : in_comment ? "/*" : "");
        g_string_append_c(p->output, '\n');
        /* The markers in a branch that is not taken are skipped with it. */
        if (is_branch && has_pasted && !in_comment && !g_str_has_suffix(lines[i], "\\"))
            ht_append_line_marker(p->output, "#line", i + 2, path);
    }
    g_ptr_array_remove_index(p->open_files, p->open_files->len - 1);
    return true;
}

char *ht_paste_includes(const char *path, const char *text, ht_error *error)
{
    g_autoptr(GString) output = g_string_new(NULL);
    g_autoptr(GPtrArray) open_files = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GRegex) directive = g_regex_new(
        "^\\h*#\\h*(include\\h*\"(?<file>[^\"]+)\"|(?<branch>else|elif|endif)\\b|pragma\\h+once\\b)",
        G_REGEX_RAW, 0, NULL);
    paster p = {output, directive, open_files};
    return paste(&p, path, text, error) ? g_string_free(g_steal_pointer(&output), FALSE) : NULL;
}
