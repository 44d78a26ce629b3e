#include "emulator/checkers/source/declarations.h"

#include "emulator/checkers/source/placement.h"

#include <dwarf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_NESTING 64
/* LLVM's numbers for the GPU's memories. */
#define PRIVATE_CLASS 1
#define LOCAL_CLASS 2
#define LOCAL_POINTER_BYTES 4
/* Smaller ones may share an access with their neighbours. */
#define MIN_LOCAL_ARRAY_BYTES 16

#define EACH_CHILD(child, parent) \
    for (Dwarf_Die child, *more_ = dwarf_child(parent, &(child)) ? NULL : &(child); more_; \
         more_ = dwarf_siblingof(more_, more_) ? NULL : more_)

typedef struct kernel_variables {
    bool any; /* also in registers; so there is more than a line table */
    check_variables local, private;
} kernel_variables;

static uint64_t number_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &number) == 0 ? number : 0;
}

/* Without its qualifiers and aliases. */
static bool find_type(Dwarf_Die *die, Dwarf_Die *type)
{
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type) &&
           dwarf_peel_type(type, type) == 0;
}

static uint64_t size_of(Dwarf_Die *type)
{
    Dwarf_Word size;
    return dwarf_aggregate_size(type, &size) == 0 && size <= UINT32_MAX ? size : 0;
}

static bool is_variable(Dwarf_Die *die)
{
    return dwarf_tag(die) == DW_TAG_variable || dwarf_tag(die) == DW_TAG_formal_parameter;
}

static bool is_scope(Dwarf_Die *die)
{
    return dwarf_tag(die) == DW_TAG_lexical_block || dwarf_tag(die) == DW_TAG_inlined_subroutine;
}

static bool is_record(Dwarf_Die *type)
{
    int tag = dwarf_tag(type);
    return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

static bool is_array(Dwarf_Die *type)
{
    return dwarf_tag(type) == DW_TAG_array_type && !dwarf_hasattr(type, DW_AT_GNU_vector);
}

/* Of a variable, a member or an array. */
static uint64_t alignment_of(Dwarf_Die *die, unsigned depth)
{
    Dwarf_Die type;
    uint64_t alignment = check_max(number_of(die, DW_AT_alignment), 1);
    if (depth == MAX_NESTING || !find_type(die, &type))
        return alignment;
    if (is_array(&type))
        return check_max(alignment, alignment_of(&type, depth + 1));
    if (!is_record(&type))
        return check_max(alignment, size_of(&type));
    EACH_CHILD(member, &type)
        if (dwarf_hasattr(&member, DW_AT_data_member_location))
            alignment = check_max(alignment, alignment_of(&member, depth + 1));
    return check_max(alignment, number_of(&type, DW_AT_alignment));
}

/* A vector states its size only if that exceeds its elements'. */
static bool may_have_padding(Dwarf_Die *die, unsigned depth)
{
    if (depth == MAX_NESTING || is_record(die) ||
        (dwarf_hasattr(die, DW_AT_GNU_vector) && dwarf_hasattr(die, DW_AT_byte_size)))
        return true;
    EACH_CHILD(child, die)
        if (may_have_padding(&child, depth + 1))
            return true;
    return false;
}

static check_array *add_array(check_declarations *declarations, Dwarf_Die *variable, emu_space space)
{
    const char *name = dwarf_diename(variable);
    if (!name || declarations->array_count == CHECK_MAX_ARRAYS)
        return NULL;
    check_array *array = &declarations->arrays[declarations->array_count++];
    *array = (check_array){
        .region.kind = CHECK_REGION_VARIABLE, .space = space, .declaration = dwarf_dieoffset(variable)};
    snprintf(array->region.name, sizeof array->region.name, "%s", name);
    return array;
}

/* A pointer leads elsewhere, and both sides of a structure's copy have one place in the source. */
static bool holds_numbers(Dwarf_Die type)
{
    for (unsigned depth = 0; depth < MAX_NESTING && find_type(&type, &type); depth++)
        if (dwarf_tag(&type) != DW_TAG_array_type)
            return dwarf_tag(&type) == DW_TAG_base_type;
    return false;
}

static void add_arrays(check_declarations *declarations, check_variables *variables, emu_space space,
                       bool placed_for_certain)
{
    for (check_variable *each = variables->items; each < variables->items + variables->count; each++) {
        Dwarf_Die type;
        bool suits = (space == EMU_SPACE_PRIVATE || each->size >= MIN_LOCAL_ARRAY_BYTES) &&
                     find_type(&each->die, &type) && is_array(&type);
        check_array *array = suits ? add_array(declarations, &each->die, space) : NULL;
        if (!array)
            continue;
        array->region.start = each->start;
        array->region.size = each->size;
        array->is_certain = placed_for_certain && holds_numbers(type);
    }
}

/* The offsets end at a structure, which may be packed without a sign of it. */
static void add_arguments(check_declarations *declarations, Dwarf_Die *kernel)
{
    uint64_t offset = 0;
    EACH_CHILD(parameter, kernel) {
        Dwarf_Die type;
        if (dwarf_tag(&parameter) != DW_TAG_formal_parameter)
            continue;
        if (!find_type(&parameter, &type) || is_record(&type) || !size_of(&type))
            return;
        bool is_local = number_of(&type, DW_AT_address_class) == LOCAL_CLASS;
        uint64_t size = is_local ? LOCAL_POINTER_BYTES : size_of(&type);
        check_array *array = is_local ? add_array(declarations, &parameter, EMU_SPACE_LOCAL) : NULL;
        if (array) {
            array->is_argument = true;
            array->is_certain = holds_numbers(type);
            array->kernarg_offset = check_round_up(offset, size);
        }
        offset = check_round_up(offset, size) + size;
    }
}

/* A variable that lies in memory as a whole is at "address", and then maybe "class, swap, dereference". */
static void note_variable(kernel_variables *found, Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *steps;
    size_t count;
    Dwarf_Die type;
    found->any = true;
    if (dwarf_getlocation(dwarf_attr(die, DW_AT_location, &attribute), &steps, &count) != 0 || !count)
        return;
    int class = count == 1                                  ? PRIVATE_CLASS
                : count >= 4 && steps[2].atom == DW_OP_swap ? steps[1].atom - DW_OP_lit0
                                                            : 0;
    bool is_private = class == PRIVATE_CLASS && steps[0].atom == DW_OP_fbreg;
    if (!is_private && class != LOCAL_CLASS)
        return;
    check_variables *variables = is_private ? &found->private : &found->local;
    const char *name = dwarf_diename(die);
    if (count > 4 || !name || !find_type(die, &type) || !size_of(&type) ||
        variables->count == CHECK_MAX_VARIABLES)
        variables->incomplete = true;
    else
        variables->items[variables->count++] = (check_variable){*die,
                                                                name,
                                                                (uint32_t)steps[0].number,
                                                                size_of(&type),
                                                                alignment_of(die, 0),
                                                                dwarf_dieoffset(die)};
}

static void note_variables(kernel_variables *found, Dwarf_Die *scope, unsigned depth)
{
    EACH_CHILD(child, scope)
        if (is_variable(&child))
            note_variable(found, &child);
        else if (is_scope(&child) && depth < MAX_NESTING)
            note_variables(found, &child, depth + 1);
}

typedef struct function_search {
    uint64_t address;
    Dwarf_Die *found;
} function_search;

static int try_function(Dwarf_Die *function, void *data)
{
    function_search *search = data;
    *search->found = *function;
    return dwarf_haspc(function, search->address) > 0 ? DWARF_CB_ABORT : DWARF_CB_OK;
}

static bool find_function(Dwarf_Die *unit, uint64_t address, Dwarf_Die *function)
{
    return dwarf_getfuncs(unit, try_function, &(function_search){address, function}, 0) > 0;
}

static bool read_unit(Dwarf_Die *unit, uint64_t entry, void *data)
{
    check_declarations *declarations = data;
    Dwarf_Die kernel;
    Dwarf_Attribute producer;
    if (!find_function(unit, entry, &kernel))
        return false;
    kernel_variables *variables = check_allocate_zeroed(sizeof *variables);
    note_variables(variables, &kernel, 0);
    add_arguments(declarations, &kernel);
    /* In C++, variables of one size are in the order of their mangled names, which are not given. */
    if (check_place_local_variables(&variables->local,
                                    dwarf_formstring(dwarf_attr(unit, DW_AT_producer, &producer)),
                                    declarations->static_local_bytes))
        add_arrays(declarations, &variables->local, EMU_SPACE_LOCAL, dwarf_srclang(unit) == DW_LANG_OpenCL);
    add_arrays(declarations, &variables->private, EMU_SPACE_PRIVATE, true);
    declarations->lacks_padding = variables->any && !may_have_padding(unit, 0);
    free(variables);
    return true;
}

void check_declarations_read(uint64_t entry, check_declarations *declarations)
{
    emu_code_ask_unit(entry, read_unit, declarations);
}

typedef struct name_query {
    const char *name;
    uint64_t declaration;
} name_query;

/* dwarf_getscopes would not look inside namespaces. */
static void search_scope(Dwarf_Die *scope, uint64_t address, name_query *query, unsigned depth)
{
    Dwarf_Die inner = {0};
    if (dwarf_tag(scope) == DW_TAG_inlined_subroutine || depth == MAX_NESTING)
        query->declaration = 0;
    EACH_CHILD(child, scope) {
        const char *name = dwarf_diename(&child);
        if (is_variable(&child) && name && strcmp(name, query->name) == 0)
            query->declaration = dwarf_dieoffset(&child);
        else if (is_scope(&child) && dwarf_haspc(&child, address) > 0)
            inner = child;
    }
    if (inner.addr && depth < MAX_NESTING)
        search_scope(&inner, address, query, depth + 1);
}

static bool resolve_name(Dwarf_Die *unit, uint64_t address, void *query)
{
    Dwarf_Die function;
    if (!find_function(unit, address, &function))
        return false;
    search_scope(&function, address, query, 0);
    return true;
}

uint64_t check_declaration_in_scope(uint64_t pc, const char *name)
{
    name_query query = {name, 0};
    emu_code_ask_unit(pc, resolve_name, &query);
    return query.declaration;
}
