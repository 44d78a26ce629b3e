/* Reads an instruction's rule from its name and operands. */
#include "emulator/checkers/site.h"
#include "util/count.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* The first whose start matches the name, less its "v_" or "s_", applies. */
static const struct {
    const char *start;
    check_flow flow;
} flows[] = {
    {"mov", CHECK_FLOW_COPY},
    {"sext_", CHECK_FLOW_COPY},
    {"cvt_u32_u16", CHECK_FLOW_COPY},
    {"permlane", CHECK_FLOW_COPY},
    {"cndmask_", CHECK_FLOW_SELECT},
    {"cselect_", CHECK_FLOW_SELECT},
    {"and_or_", CHECK_FLOW_AND_OR},
    {"and", CHECK_FLOW_AND},
    {"or", CHECK_FLOW_OR},
    {"nand_", CHECK_FLOW_AND},
    {"nor_", CHECK_FLOW_OR},
    {"xor", CHECK_FLOW_XOR},
    {"xnor", CHECK_FLOW_XOR},
    {"not_", CHECK_FLOW_XOR},
    {"lshl_or_", CHECK_FLOW_SHIFT_OR},
    {"lshl_add_", CHECK_FLOW_SHIFT_ADD},
    {"lshl_b", CHECK_FLOW_SHIFT_LEFT},
    {"lshlrev_", CHECK_FLOW_SHIFT_LEFT},
    {"lshr", CHECK_FLOW_SHIFT_RIGHT},
    {"ashr", CHECK_FLOW_SHIFT_SIGNED},
    {"bfe_", CHECK_FLOW_EXTRACT},
    {"bfi_", CHECK_FLOW_INSERT},
    {"perm_", CHECK_FLOW_PERMUTE_BYTES},
    {"alignbit_", CHECK_FLOW_ALIGN_BITS},
    {"alignbyte_", CHECK_FLOW_ALIGN_BYTES},
    {"pack_", CHECK_FLOW_PACK},
    {"readlane_", CHECK_FLOW_READ_LANE},
    {"readfirstlane_", CHECK_FLOW_READ_FIRST_LANE},
    {"writelane_", CHECK_FLOW_WRITE_LANE},
    {"cmp_eq_u", CHECK_FLOW_EQUALITY},
    {"cmp_ne_u", CHECK_FLOW_EQUALITY},
    {"cmp_lg_u", CHECK_FLOW_EQUALITY},
};

static bool is_sum_or_product(const char *stem)
{
    static const char *const starts[] = {"add",   "sub",   "mul_lo", "mul_i32", "mul_u",
                                         "mad_u", "mad_i", "mulk",   "lshl",    "xad"};
    if (strstr(stem, "_f16") || strstr(stem, "_f32") || strstr(stem, "_f64") || strstr(stem, "clamp"))
        return false;
    for (size_t i = 0; i < HT_COUNT(starts); i++)
        if (check_starts_with(stem, starts[i]))
            return true;
    return false;
}

static check_flow flow_of(const char *name)
{
    if (check_starts_with(name, "ds_"))
        return strstr(name, "bpermute") ? CHECK_FLOW_GATHER : CHECK_FLOW_COPY;
    if (check_starts_with(name, "s_bfe_"))
        return CHECK_FLOW_SCALAR_EXTRACT;
    const char *stem = name + check_min(strlen(name), 2);
    for (size_t i = 0; i < HT_COUNT(flows); i++)
        if (check_starts_with(stem, flows[i].start))
            return flows[i].flow;
    return is_sum_or_product(stem) ? CHECK_FLOW_UPWARD : CHECK_FLOW_OPAQUE;
}

static check_source register_source(const emu_instruction *instruction, unsigned index)
{
    const emu_register_use *use = &instruction->uses[index];
    return (check_source){.use = index,
                          .shift = check_first_bit(use->bytes) * 8,
                          .width = use->count > 1 ? 64 : __builtin_popcount(use->bytes) * 8};
}

static void note_result(check_rule *rule, const emu_instruction *instruction, unsigned index)
{
    /* s_and_saveexec and its like also write the old EXEC, which is always defined. */
    if (rule->result >= 0)
        return;
    check_source field = register_source(instruction, index);
    rule->result = field.use;
    rule->result_shift = field.shift;
    rule->result_width = field.width;
    const char *selection = strstr(instruction->text, "dst_sel:");
    if (selection && !check_starts_with(selection, "dst_sel:DWORD")) {
        rule->result_width = check_starts_with(selection, "dst_sel:BYTE") ? 8 : 16;
        rule->result_shift = (selection[strlen("dst_sel:BYTE_")] - '0') * rule->result_width;
    }
}

static void list_uses(check_rule *rule, const emu_instruction *instruction, unsigned part)
{
    for (unsigned i = 0; i < instruction->use_count; i++) {
        const emu_register_use *use = &instruction->uses[i];
        bool writes = use->role >= EMU_ROLE_WRITE,
             is_index = i && use[-1].relative && use->first == EMU_REG_M0;
        if (use->part != part || is_index)
            continue;
        if (writes && use->first == EMU_REG_SCC)
            rule->writes_scc = true;
        else if (use->role == EMU_ROLE_WRITE_MASK)
            rule->writes_mask = true;
        else if (writes)
            note_result(rule, instruction, i);
        else if (use->role == EMU_ROLE_READ_MASK || use->first == EMU_REG_SCC)
            rule->selector = i;
        else if (rule->source_count < CHECK_MAX_SOURCES)
            rule->sources[rule->source_count++] = register_source(instruction, i);
    }
}

/* An aperture's bound and `null` are no registers either; their values do not matter. */
static bool read_constant(const char *operand, int32_t *value)
{
    if (check_starts_with(operand, "lit("))
        operand += strlen("lit(");
    if (!isdigit((unsigned char)operand[*operand == '-']))
        return check_starts_with(operand, "null") || check_starts_with(operand, "src_");
    char *end;
    *value = (int32_t)strtoll(operand, &end, 0);
    if (*end == '.') {
        /* Not strtof, which would follow the program's locale. Only 0.5 and 1/(2 pi) have a fraction. */
        float real = (*operand == '-' ? -1.0f : 1.0f) * (*value ? (float)abs(*value) : 0.5f);
        memcpy(value, &real, sizeof real);
    }
    return true;
}

/* The uses list registers only, so the constants come from the text. */
static void insert_constants(check_rule *rule, const emu_instruction *instruction, unsigned part,
                             bool has_result)
{
    const char *pairing = strstr(instruction->text, " :: ");
    const char *text = pairing && part ? pairing + strlen(" :: ") : instruction->text;
    const char *separator = has_result ? strstr(text, ", ") : strchr(text, ' ');
    for (unsigned position = 0; separator && (!pairing || part || separator < pairing) &&
                                position <= rule->source_count && rule->source_count < CHECK_MAX_SOURCES;
         position++, separator = strstr(separator + 1, ", ")) {
        check_source constant = {.use = -1, .width = 64};
        if (!read_constant(separator + strspn(separator, ", "), &constant.constant))
            continue;
        memmove(&rule->sources[position + 1], &rule->sources[position],
                (rule->source_count++ - position) * sizeof constant);
        rule->sources[position] = constant;
    }
}

static void narrow(check_source *source, unsigned shift, unsigned width)
{
    source->shift += shift;
    source->width = check_min(source->width, width);
}

static void swap_first_sources(check_rule *rule)
{
    check_source first = rule->sources[0];
    rule->sources[0] = rule->sources[1];
    rule->sources[1] = first;
}

/* What the name says about operands beyond the flow. */
static void adjust_sources(check_rule *rule, const char *name)
{
    const char *byte = check_starts_with(name, "v_cvt_") ? strstr(name, "_ubyte") : NULL,
               *pack = strstr(name, "s_pack_");
    if (byte)
        narrow(&rule->sources[0], (byte[strlen("_ubyte")] - '0') * 8, 8);
    if (strstr(name, "sext_"))
        narrow(&rule->sources[0], 0, strstr(name, "_i8") ? 8 : 16);
    for (unsigned i = 0; i < 2; i++) {
        if (strstr(name, "24"))
            narrow(&rule->sources[i], 0, 24);
        if (pack)
            narrow(&rule->sources[i], pack[strlen("s_pack_") + i] == 'h' ? 16 : 0, 16);
        rule->sources[i].inverted = strstr(name, i ? "n2_" : "n1_");
    }
    bool shifts = rule->flow >= CHECK_FLOW_SHIFT_LEFT && rule->flow <= CHECK_FLOW_SHIFT_SIGNED;
    if ((shifts && strstr(name, "rev_")) || strstr(name, "s_cselect") || strstr(name, "ds_permute"))
        swap_first_sources(rule);
    if (strstr(name, "16") && rule->result_width == 32 && (shifts || rule->flow == CHECK_FLOW_UPWARD) &&
        !strstr(name, "32"))
        rule->result_width = 16;
}

check_rule check_rule_of(const emu_instruction *instruction, unsigned part)
{
    check_rule rule = {.selector = -1, .result = -1, .result_width = 32};
    const char *name = instruction->operation[part] ? instruction->operation[part] : "";
    rule.half_shift = strstr(name, "d16_hi") ? 16 : 0;
    rule.flow = flow_of(name);
    rule.shuffles = instruction->crosses_lanes && rule.flow < CHECK_FLOW_READ_LANE;
    list_uses(&rule, instruction, part);
    bool is_equality = rule.flow == CHECK_FLOW_EQUALITY;
    bool names_result =
        !is_equality || (name[0] == 'v' && strchr(instruction->text, ',') != strrchr(instruction->text, ','));
    if (rule.flow > CHECK_FLOW_UPWARD && rule.flow != CHECK_FLOW_XOR && rule.flow != CHECK_FLOW_COPY)
        insert_constants(&rule, instruction, part, names_result);
    adjust_sources(&rule, name);
    return rule;
}
