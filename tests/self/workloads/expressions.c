#include "workloads.h"

#include "tests/kernels/expression.h"

#include <unistd.h>

static const char *bracketed(const pipeline *chain, unsigned value)
{
    if (value < PIPELINE_INPUTS)
        return text("%c", 'a' + value);
    pipeline_step step = chain->steps[value - PIPELINE_INPUTS];
    return text("(%s%c%s)", bracketed(chain, step.left), step.operation, bracketed(chain, step.right));
}

static bool parse(const char *expression, pipeline *chain, ht_error *error)
{
    return pipeline_parse(expression, strlen(expression), chain, error);
}

TEST(operators_bind_as_in_c)
{
    static const char *const meanings[][2] = {
        {"a-b+c", "((a-b)+c)"},
        {"a|b^c&d+a", "(a|(b^(c&(d+a))))"},
        {"a+b&c^d|a", "((((a+b)&c)^d)|a)"},
        {" ( D - a )\t+ (c-b)\r\n", "((d-a)+(c-b))"},
        {"((b))", "(b|b)"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(meanings); i++) {
        pipeline chain;
        ck_assert(parse(meanings[i][0], &chain, NULL));
        ck_assert_str_eq(bracketed(&chain, chain.outputs[0]), meanings[i][1]);
    }
}

TEST(a_mistake_is_named_with_its_place)
{
    static const char *const mistakes[][2] = {
        {"", "expected an input (a, b, c or d) or '(' at the end"},
        {"a+e", "character 3, not 'e'"},
        {"a+1", "not '1'"},
        {"(a+b", "')' at the end"},
        {"a+b)", "character 4"},
        {"a b", "operator"},
        {"-a", "character 1"},
        {"a\xe2\x88\x92", "the byte 0xe2"},
        {"a,b,c", "2 outputs"},
    };
    pipeline chain;
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++)
        assert_refused(parse(mistakes[i][0], &chain, &error), mistakes[i][1]);
    assert_refused(pipeline_parse("a\0b", 3, &chain, &error), "0x00");
}

TEST(length_and_nesting_are_limited)
{
    pipeline chain;
    g_autoptr(GString) sum = g_string_new("a");
    for (int i = 0; i < PIPELINE_STEPS; i++)
        g_string_append(sum, i % 2 ? "+b" : "-c");
    assert_all_pass(text("arithmetic --set height=3 --set width=7 --exact --set expr=%s", sum->str), 1);
    assert_all_pass(text("arithmetic/tuned --set height=3 --set width=7 --set expr=%s", sum->str), 1);
    assert_refused(parse(text("%s+d", sum->str), &chain, &error), "limit of 64 operations");
    g_autofree char *brackets = g_strnfill(100000, '(');
    assert_refused(parse(brackets, &chain, &error), "nested");
}

TEST(an_expression_gives_the_known_answer_of_its_pipeline)
{
    ck_assert_int_eq(symlink(VECTORS "/arithmetic_four_inputs_23x67", "folder"), 0);
    assert_all_pass("folder --set expr=(c-b)+(d-a)", 1);
    /* Equal in plain arithmetic, but not with saturation. */
    assert_status(run_words("folder --set expr=d-a+c-b"), 1);
}
