#include "ctest/runner/records.h"

#include "util/emulator_protocol.h"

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

json_t *ht_findings_of(const json_t *records)
{
    json_t *findings = json_array();
    for (size_t i = 0; i < json_array_size(records); i++) {
        json_t *record = json_array_get(records, i);
        if (!ht_record_is(record, HT_EMU_RECORD_FINDING))
            continue;
        json_t *finding = json_copy(record);
        json_object_del(finding, "type");
        json_object_del(finding, "in_work");
        json_array_append_new(findings, finding);
    }
    return findings;
}
