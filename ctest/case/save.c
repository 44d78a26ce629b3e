/* --save: writes the case folder that replays a result. Each file is replaced whole or not at all. */
#include "ctest/case/state.h"
#include "ctest/runner/channel.h"
#include "ctest/sources/folder.h"
#include "util/array_file.h"
#include "util/file.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

/* Lists the files of the last save, so that the next can remove stale ones and nothing of the user's. */
#define MANIFEST ".saved"

static GPtrArray *written;

static const char *path_for(const ht_case *t, const char *name, const char *ending)
{
    char *path = g_strconcat(t->job.save, "/", name, ending, NULL);
    if (!written)
        written = g_ptr_array_new();
    g_ptr_array_add(written, strrchr(path, '/') + 1);
    return path;
}

static bool save_params(const ht_case *t, ht_error *error)
{
    g_autofree char *name = ht_save_sources(t, error);
    if (!name)
        return false;
    if (strpbrk(name, "\r\n"))
        return ht_error_set(error, HT_ERROR_SYSTEM,
                            "a case folder cannot name a case with a line break in it");
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "case=%s\n", name);
    for (unsigned i = 0; i < t->params->len; i++) {
        const ht_given *param = t->params->pdata[i];
        const char *resized = ht_resized_value(param->key);
        if (param->used && !(t->seed_used && g_ascii_strcasecmp(param->key, HT_SEED_KEY) == 0))
            g_string_append_printf(text, "%s=%s\n", param->key, resized ? resized : param->value);
    }
    if (t->seed_used)
        g_string_append_printf(text, HT_SEED_KEY "=%" PRIu64 "\n", t->round.seed);
    return ht_file_save(path_for(t, HT_PARAMS_FILE, ""), text->str, text->len, error);
}

static char **read_manifest(const char *path)
{
    g_autofree char *text = ht_text_load(path, HT_MAX_PARAMS_BYTES, NULL);
    return g_strsplit(text ? text : "", "\n", 0);
}

static bool replace_manifest(const ht_case *t, ht_error *error)
{
    g_autofree char *path = g_build_filename(t->job.save, MANIFEST, NULL);
    g_auto(GStrv) earlier = read_manifest(path);
    for (char **name = earlier; *name; name++) {
        g_autofree char *stale = g_build_filename(t->job.save, *name, NULL);
        if (!strchr(*name, '/') && !g_ptr_array_find_with_equal_func(written, *name, g_str_equal, NULL))
            unlink(stale);
    }
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned i = 0; i < written->len; i++)
        g_string_append_printf(text, "%s\n", (char *)written->pdata[i]);
    return ht_file_save(path, text->str, text->len, error);
}

static bool save_inputs(ht_case *t, ht_error *error)
{
    if (g_mkdir_with_parents(t->job.save, 0777) != 0)
        return ht_error_set(error, HT_ERROR_SYSTEM, "cannot create %s: %s", t->job.save, g_strerror(errno));
    for (unsigned i = 0; i < t->round.slots->len; i++) {
        ht_slot *slot = t->round.slots->pdata[i];
        if (!ht_slot_is_input(slot) || slot->saved)
            continue;
        if (!ht_npy_save(path_for(t, slot->name, ".npy"), slot->initial, error))
            return false;
        slot->saved = true;
    }
    return save_params(t, error);
}

bool ht_save_inputs(ht_case *t, ht_error *error)
{
    /* A sweep would write each round's, and a folder that is already there is better kept whole. */
    if (!t->job.save || t->job.entry->rounds || ht_is_case_folder(t->job.save))
        return true;
    if (!save_inputs(t, error) || !replace_manifest(t, error))
        return false;
    ht_channel_send(HT_RECORD_INPUTS_SAVED, json_object());
    return true;
}

static bool save_results(const ht_case *t, const ht_slot *slot, ht_error *error)
{
    const ht_array *expected = slot->comparison.expected, *actual = slot->current ? slot->actual : NULL;
    const char *ending = slot->role == HT_ROLE_INOUT ? ".expected.npy" : ".npy";
    /* A body that ended early may not have filled its expected values in. */
    if (expected && t->round.ended && !ht_npy_save(path_for(t, slot->name, ending), expected, error))
        return false;
    if (slot->role == HT_ROLE_INPUT)
        return memcmp(slot->initial->data, slot->array->data, slot->array->bytes) == 0 ||
               ht_npy_save(path_for(t, slot->name, ".actual.npy"), slot->array, error);
    if (!actual)
        return true;
    if (!ht_npy_save(path_for(t, slot->name, ".actual.npy"), actual, error))
        return false;
    const ht_array *model = slot->wrong ? expected : actual;
    if (ht_picture_fits(actual) &&
        !ht_picture_save(path_for(t, slot->name, ".actual.png"), actual, model, error))
        return false;
    if (!slot->wrong)
        return true;
    if (ht_picture_fits(expected) &&
        !ht_picture_save(path_for(t, slot->name, ".expected.png"), expected, expected, error))
        return false;
    return ht_mismatch_picture_save(path_for(t, slot->name, ".mismatch.png"), &slot->comparison, error);
}

bool ht_save(ht_case *t, ht_error *error)
{
    if (!save_inputs(t, error))
        return false;
    for (unsigned i = 0; i < t->round.slots->len; i++)
        if (!save_results(t, t->round.slots->pdata[i], error))
            return false;
    return replace_manifest(t, error);
}
