#include "expression.h"

#include <ctype.h>
#include <string.h>

/* From the loosest to the tightest. */
static const char *const levels[] = {"|", "^", "&", "+-"};
#define LEVEL_COUNT (sizeof levels / sizeof *levels)

typedef struct parser {
    const char *text;
    size_t size, position;
    unsigned nesting;
    pipeline *result;
    ht_error *error;
} parser;

/* Takes the next character if it is one of `wanted`, and returns it, or else 0. */
static char take(parser *in, const char *wanted)
{
    while (in->position < in->size && isspace((unsigned char)in->text[in->position]))
        in->position++;
    if (in->position == in->size || !in->text[in->position] || !strchr(wanted, in->text[in->position]))
        return 0;
    return in->text[in->position++];
}

static bool expected(const parser *in, const char *what)
{
    if (in->position == in->size)
        return ht_error_set(in->error, HT_ERROR_INPUT, "expected %s at the end", what);
    unsigned char found = in->text[in->position];
    if (found > '~' || found < ' ')
        return ht_error_set(in->error, HT_ERROR_INPUT, "expected %s at character %zu, not the byte 0x%02x",
                            what, in->position + 1, found);
    return ht_error_set(in->error, HT_ERROR_INPUT, "expected %s at character %zu, not '%c'", what,
                        in->position + 1, found);
}

/* Replaces `value` with the result of the new step. */
static bool add_step(parser *in, char operation, unsigned *value, unsigned right)
{
    pipeline *result = in->result;
    if (result->step_count == PIPELINE_STEPS)
        return ht_error_set(in->error, HT_ERROR_INPUT, "more than the limit of %d operations",
                            PIPELINE_STEPS);
    result->steps[result->step_count] = (pipeline_step){operation, *value, right};
    *value = PIPELINE_INPUTS + result->step_count++;
    return true;
}

static bool parse_level(parser *in, size_t level, unsigned *value);

static bool parse_operand(parser *in, unsigned *value)
{
    char letter = take(in, "abcdABCD");
    if (letter) {
        *value = tolower(letter) - 'a';
        in->result->uses_input[*value] = true;
        return true;
    }
    if (!take(in, "("))
        return expected(in, "an input (a, b, c or d) or '('");
    if (++in->nesting > PIPELINE_NESTING)
        return ht_error_set(in->error, HT_ERROR_INPUT, "brackets are nested beyond the limit of %d",
                            PIPELINE_NESTING);
    if (!parse_level(in, 0, value))
        return false;
    in->nesting--;
    return take(in, ")") || expected(in, "an operator (+ - & | ^) or ')'");
}

static bool parse_level(parser *in, size_t level, unsigned *value)
{
    if (level == LEVEL_COUNT)
        return parse_operand(in, value);
    if (!parse_level(in, level + 1, value))
        return false;
    for (char operation; (operation = take(in, levels[level]));) {
        unsigned right = 0;
        if (!parse_level(in, level + 1, &right) || !add_step(in, operation, value, right))
            return false;
    }
    return true;
}

bool pipeline_parse(const char *text, size_t size, pipeline *result, ht_error *error)
{
    parser in = {.text = text, .size = size, .result = result, .error = error};
    *result = (pipeline){0};
    do {
        if (result->output_count == PIPELINE_OUTPUTS)
            return ht_error_set(error, HT_ERROR_INPUT, "more than the limit of %d outputs", PIPELINE_OUTPUTS);
        unsigned *output = &result->outputs[result->output_count++];
        if (!parse_level(&in, 0, output))
            return false;
        /* A bare input still needs a kernel to copy it. */
        if (*output < PIPELINE_INPUTS && !add_step(&in, '|', output, *output))
            return false;
    } while (take(&in, ","));
    return in.position == size || expected(&in, "an operator (+ - & | ^)");
}
