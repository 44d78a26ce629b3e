#include "ctest/runner/records.h"

#include "util/emulator_protocol.h"

#include <stdlib.h>
#include <string.h>

json_t *ht_records_parse(const char *text, size_t size)
{
    json_t *records = json_array();
    for (const char *end; size && (end = memchr(text, '\n', size)); size -= end + 1 - text, text = end + 1) {
        g_autofree char *line = g_utf8_make_valid(text, end - text);
        g_autoptr(json_t) record = json_loads(line, 0, NULL);
        if (json_is_object(record))
            json_array_append(records, record);
    }
    return records;
}

const char *ht_member_text(const json_t *object, const char *name)
{
    const char *text = json_string_value(json_object_get(object, name));
    return text ? text : "";
}

bool ht_record_is(const json_t *record, const char *type)
{
    return g_str_equal(ht_member_text(record, "type"), type);
}

const json_t *ht_records_find(const json_t *records, const char *type)
{
    for (size_t i = 0; i < json_array_size(records); i++)
        if (ht_record_is(json_array_get(records, i), type))
            return json_array_get(records, i);
    return NULL;
}

static char *finding_key(const json_t *record)
{
    static const char *const members[] = {"kind", "kernel", "file", "line", "instruction", "buffer"};
    g_autoptr(json_t) parts = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++) {
        json_t *part = json_object_get(record, members[i]);
        json_array_append(parts, part ? part : json_null());
    }
    return json_dumps(parts, JSON_COMPACT);
}

bool ht_finding_fold(json_t *findings, json_t *record)
{
    char *key = finding_key(record);
    json_t *finding = json_object_get(findings, key);
    bool is_new = !finding;
    json_int_t count = MAX(json_integer_value(json_object_get(record, "count")), 1) +
                       json_integer_value(json_object_get(finding, "count"));
    if (is_new) {
        json_object_set_new(findings, key, finding = json_copy(record));
        json_object_del(finding, "type");
        json_object_del(finding, "in_work");
    }
    json_object_set_new(finding, "count", json_integer(count));
    free(key);
    return is_new;
}

json_t *ht_findings_list(json_t *findings)
{
    json_t *list = json_array();
    for (void *place = json_object_iter(findings); place; place = json_object_iter_next(findings, place))
        json_array_append(list, json_object_iter_value(place));
    return list;
}

char *ht_finding_text(const json_t *finding)
{
    const char *message = ht_member_text(finding, "message");
    json_int_t count = json_integer_value(json_object_get(finding, "count"));
    return count > 1 ? g_strdup_printf("%s\n  %" JSON_INTEGER_FORMAT " times in all", message, count)
                     : g_strdup(message);
}

json_t *ht_findings_of(const json_t *records)
{
    g_autoptr(json_t) findings = json_object();
    for (size_t i = 0; i < json_array_size(records); i++)
        if (ht_record_is(json_array_get(records, i), HT_EMU_RECORD_FINDING))
            ht_finding_fold(findings, json_array_get(records, i));
    return ht_findings_list(findings);
}
