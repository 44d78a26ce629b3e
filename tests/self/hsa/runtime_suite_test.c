/* `hsatest run runtime` itself. CTest runs this once for each ROCr that is installed. */
#include "tests/self/support/support.h"

static const json_t *result_of(const json_t *report, const char *name)
{
    size_t i;
    json_t *result;
    json_array_foreach(json_object_get(report, "results"), i, result)
        if (strcmp(json_string_value(json_object_get(result, "case")), name) == 0)
            return result;
    ck_abort_msg("%s did not run", name);
    return NULL;
}

static const char *member(const json_t *result, const char *key)
{
    return json_string_value(json_object_get(result, key));
}

TEST(the_runtime_starts_and_stops)
{
    assert_status(HSATEST("run", "runtime/init", "--json", "r.json"), 0);
    ck_assert_str_eq(member(result_of(read_json("r.json"), "runtime/init/repeated"), "status"), "pass");
}
