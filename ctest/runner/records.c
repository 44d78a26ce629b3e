#include "ctest/runner/records.h"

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
