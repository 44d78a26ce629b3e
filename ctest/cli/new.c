/* hsatest new: writes a passing case to edit. */
#include "ctest/cli/command.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char case_template[] =
    "#include <hsatest/case.h>\n"
    "\n"
    "HT_CASE(@, \"a*x + y is right up to the end of a partial workgroup\")\n"
    "{\n"
    "    uint32_t n = ht_param_u32(t, \"n\", 100003);\n"
    "    ht_array *x = ht_input(t, \"x\", HT_F32, HT_SHAPE(n), ht_uniform(-1, 1));\n"
    "    ht_array *y = ht_input(t, \"y\", HT_F32, HT_SHAPE(n), ht_uniform(-1, 1));\n"
    "    ht_array *out = ht_output(t, \"out\", HT_F32, HT_SHAPE(n));\n"
    "\n"
    "    ht_launch(t, \"@\", HT_GRID(n), out, x, y, 2.0f, n);\n"
    "\n"
    "    float *want = ht_expected(t, out, ht_ulps(1));\n"
    "    for (uint32_t i = 0; i < n; i++)\n"
    "        want[i] = fmaf(2.0f, ht_f32(x)[i], ht_f32(y)[i]);\n"
    "}\n";

static const char kernel_template[] =
    "kernel void @(global float *out, global const float *x, global const float *y, float a, uint n)\n"
    "{\n"
    "    size_t i = get_global_id(0);\n"
    "    if (i < n)\n"
    "        out[i] = a * x[i] + y[i];\n"
    "}\n";

/* Names that C or OpenCL C has taken, so that a kernel cannot have them. */
static const char reserved_names[] =
    "^(_.*|[A-Z][A-Z0-9_]*|.*_t|(get|as|convert|cl|atom|atomic|native|half|vload|vstore)_.*|"
    "(u?(char|short|int|long)|half|float|double|vload|vstore)[0-9]*|"
    "auto|bool|break|case|const|constant|continue|default|do|else|enum|extern|false|for|generic|global|goto|"
    "if|inline|kernel|linux|local|main|pipe|private|read_only|read_write|register|restrict|return|signed|"
    "sizeof|"
    "static|struct|switch|true|typedef|union|unix|unsigned|vec_step|void|volatile|while|write_only|"
    "a?(sin|cos|tan)(h|pi)?|atan2|sincos|exp(2|10|m1)?|log(2|10|1p|b)?|pow[nr]?|r?sqrt|cbrt|erfc?|hypot|"
    "f?(abs|min|max)|fma|mad|fmod|ceil|floor|fract|round|rint|trunc|nan|clamp|mix|(smooth)?step|sign|degrees|"
    "radians|dot|cross|length|distance|normalize|rotate|clz|ctz|popcount|upsample|(add|sub|mad)_sat|r?hadd|"
    "(mul|mad)(24|_hi)|abs_diff|any|all|(bit)?select|shuffle2?|barrier|mem_fence|prefetch|printf|"
    "is(nan|inf|finite|normal)|signbit|copysign|[lt]gamma|(fr|ld)exp|modf|fdim|rem(ainder|quo)|nextafter|asm|"
    "typeof)$";

static char *identifier_for(const char *name)
{
    g_autofree char *plain = g_strdelimit(g_strdup(name), "-", '_');
    return g_strconcat(g_regex_match_simple(reserved_names, plain, 0, 0) ? "test_" : "", plain, NULL);
}

static bool create(const char *path, const char *template, const char *identifier, ht_error *error)
{
    FILE *file = fopen(path, "wxe");
    if (!file && errno == EEXIST)
        return ht_error_set(error, HT_ERROR_INPUT, "%s already exists, so nothing was written", path);
    if (!file)
        return ht_error_set(error, HT_ERROR_INPUT, "cannot create %s: %s", path, g_strerror(errno));
    g_autoptr(GString) text = g_string_new(template);
    g_string_replace(text, "@", identifier, 0);
    bool written = fputs(text->str, file) >= 0;
    if (fclose(file) == 0 && written)
        return true;
    ht_error_set(error, HT_ERROR_SYSTEM, "cannot write %s: %s", path, g_strerror(errno));
    unlink(path);
    return false;
}

static int new_case(const ht_options *options)
{
    const char *argument = options->arguments[0];
    if (!argument || options->arguments[1])
        return ht_usage_error("new takes one name (try 'hsatest new saxpy')");
    g_autofree char *stem =
        g_strndup(argument, strlen(argument) - (g_str_has_suffix(argument, ".c") ? 2 : 0));
    const char *slash = strrchr(stem, '/'), *name = slash ? slash + 1 : stem;
    if (!g_regex_match_simple("^[A-Za-z_][A-Za-z0-9_-]*\\z", name, G_REGEX_RAW, 0))
        return ht_usage_error("'%s' is not a name: use a letter, then letters, digits, '_' and '-'", name);

    ht_error error;
    g_autofree char *identifier = identifier_for(name);
    g_autofree char *case_file = g_strconcat(stem, ".c", NULL);
    g_autofree char *kernel_file = g_strconcat(stem, ".cl", NULL);
    if (!create(case_file, case_template, identifier, &error))
        return ht_complain(&error);
    if (!create(kernel_file, kernel_template, identifier, &error)) {
        unlink(case_file);
        return ht_complain(&error);
    }
    g_autofree char *shown = ht_printable(stem);
    printf("Wrote %s.c and %s.cl. Run them with: hsatest run %s.c\n", shown, shown, shown);
    return HT_EXIT_PASSED;
}

static const ht_command new_command = {
    .name = "new",
    .arguments = "NAME",
    .summary = "Write NAME.c and NAME.cl, a passing case to edit",
    .run = new_case,
};
HT_COMMAND(new_command)
