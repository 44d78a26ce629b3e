#include "tests/self/checkers/corpus.h"

const char *const checked_gpus[] = {GPUS};

corpus read_corpus(const char *name)
{
    corpus found = {.path = text("%s/%s.cl", KERNEL_SOURCES, name)};
    const char *source = read_file(found.path);
    found.options = strstr(source, "OpenCL C 2.0") ? "-cl-std=CL2.0" : "";
    g_auto(GStrv) lines = g_strsplit(source, "\n", 0);
    for (int i = 0; lines[i]; i++) {
        const char *mark = strstr(lines[i], "// finds ");
        if (g_str_has_prefix(lines[i], "KERNEL(")) {
            ck_assert_uint_lt(found.count, G_N_ELEMENTS(found.twins));
            const char *start = lines[i] + strlen("KERNEL(");
            found.twins[found.count++].name = text("%.*s", (int)strcspn(start, ")"), start);
        } else if (mark) {
            twin *last = &found.twins[found.count - 1];
            last->lines[last->kind != NULL] = i + 1;
            last->kind = text("%s", mark + strlen("// finds "));
        }
    }
    return found;
}

outcome run_corpus(const corpus *kernels, const char *names, const char *gpu, const char *options,
                   const char *check)
{
    const char *all = kernels->twins[0].name;
    for (unsigned i = 1; i < kernels->count; i++)
        all = text("%s,%s", all, kernels->twins[i].name);
    return HSATEST("run", KERNEL_SOURCES "/launch.c", "--device", text("emu:%s", gpu), check, "--seed", "1",
                   "--json", "report.json", "--set", text("program=%s", kernels->path), "--set",
                   text("kernels=%s", names ? names : all), "--set",
                   text("options=%s %s", kernels->options, options));
}

void force_translation(bool wanted)
{
    g_setenv(wanted ? HT_EMU_ENV_TRANSLATE_ALL : HT_EMU_ENV_INTERPRET, "1", true);
    g_unsetenv(wanted ? HT_EMU_ENV_INTERPRET : HT_EMU_ENV_TRANSLATE_ALL);
}

void stop_forcing_translation(void)
{
    g_unsetenv(HT_EMU_ENV_TRANSLATE_ALL);
    g_unsetenv(HT_EMU_ENV_INTERPRET);
}

json_t *read_result(void)
{
    return json_array_get(json_object_get(read_json("report.json"), "results"), 0);
}

json_t *read_findings(void)
{
    json_t *findings = json_object_get(read_result(), "findings");
    ck_assert_msg(json_is_array(findings), "no findings in %.3000s", read_file("report.json"));
    return findings;
}

const char *member_text(const json_t *finding, const char *name)
{
    const char *value = json_string_value(json_object_get(finding, name));
    return value ? value : "";
}

int member_number(const json_t *finding, const char *name)
{
    return (int)json_integer_value(json_object_get(finding, name));
}

const char *messages_of(const json_t *findings)
{
    const char *all = "";
    for (size_t i = 0; i < json_array_size(findings); i++)
        all = text("%s%s\n", all, member_text(json_array_get(findings, i), "message"));
    return all;
}
