#include "emulator/runtime/code_objects.h"

#include "emulator/process.h"
#include "emulator/range_table.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <gelf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DESCRIPTOR_SUFFIX ".kd"

/* How far back to look for a line, from an instruction that the compiler gave none. */
#define MAX_LINELESS_BYTES 1024

typedef struct code_object {
    uint64_t executable;
    uint64_t delta;
    Elf *elf;
    Dwarf *dwarf;
    bool dwarf_tried;
    char image[]; /* a copy: the program may free its own */
} code_object;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static emu_range_table table;

EMU_AFTER_FORK(forget_code)
{
    pthread_mutex_init(&lock, NULL);
    table = (emu_range_table){0};
}

static void destroy(code_object *object)
{
    dwarf_end(object->dwarf);
    elf_end(object->elf);
    free(object);
}

void emu_code_add(const emu_loaded_code *code)
{
    code_object *object = malloc(sizeof *object + code->elf_size);
    if (!object)
        return;
    *object = (code_object){.executable = code->executable, .delta = code->delta};
    memcpy(object->image, code->elf, code->elf_size);
    EMU_LOCK(&lock);
    elf_version(EV_CURRENT);
    object->elf = elf_memory(object->image, code->elf_size);
    if (!emu_ranges_insert(&table, code->address, code->size, object))
        destroy(object);
}

static void remove_some(bool all, uint64_t executable)
{
    EMU_LOCK(&lock);
    for (size_t i = table.count; i-- > 0;) {
        code_object *object = table.ranges[i].item;
        if (all || object->executable == executable) {
            emu_ranges_remove(&table, i);
            destroy(object);
        }
    }
}

void emu_code_remove(uint64_t executable)
{
    remove_some(false, executable);
}

void emu_code_remove_all(void)
{
    remove_some(true, 0);
}

bool emu_code_is_loaded(uint64_t address)
{
    EMU_LOCK(&lock);
    return emu_ranges_find(&table, address);
}

/* A symbol of this type that has the name, if one is given, or else includes the address. */
typedef struct symbol_query {
    unsigned type;
    uint64_t address;
    const char *name;
    size_t name_length;
} symbol_query;

static const char *search_section(const code_object *object, Elf_Scn *section, const symbol_query *query,
                                  emu_symbol *found)
{
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header) || (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
        return NULL;
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
        uint64_t address = symbol.st_value + object->delta;
        if (GELF_ST_TYPE(symbol.st_info) != query->type ||
            (!query->name && query->address - address >= (symbol.st_size ? symbol.st_size : 1)))
            continue;
        const char *name = elf_strptr(object->elf, header.sh_link, symbol.st_name);
        if (!name || (query->name && (strncmp(name, query->name, query->name_length) != 0 ||
                                      name[query->name_length] != '\0')))
            continue;
        found->address = address;
        found->size = symbol.st_size;
        snprintf(found->name, sizeof found->name, "%s", name);
        return name;
    }
    return NULL;
}

/* Returns the symbol's whole name, which lives as long as the object. */
static const char *search(const code_object *object, symbol_query query, emu_symbol *found)
{
    const char *name = NULL;
    for (Elf_Scn *section = NULL; object && !name && (section = elf_nextscn(object->elf, section));)
        name = search_section(object, section, &query, found);
    return name;
}

static bool find_symbol(unsigned type, uint64_t address, emu_symbol *found)
{
    EMU_LOCK(&lock);
    return search(emu_ranges_find(&table, address), (symbol_query){.type = type, .address = address}, found);
}

bool emu_code_find_function(uint64_t pc, emu_symbol *function)
{
    return find_symbol(STT_FUNC, pc, function);
}

bool emu_code_find_variable(uint64_t address, emu_symbol *variable)
{
    return find_symbol(STT_OBJECT, address, variable);
}

bool emu_code_find_kernel(uint64_t kernel_object, emu_symbol *kernel)
{
    EMU_LOCK(&lock);
    const code_object *object = emu_ranges_find(&table, kernel_object);
    const char *name = search(object, (symbol_query){.type = STT_OBJECT, .address = kernel_object}, kernel);
    const char *suffix = name ? strrchr(name, '.') : NULL;
    return suffix && strcmp(suffix, DESCRIPTOR_SUFFIX) == 0 &&
           search(object, (symbol_query){.type = STT_FUNC, .name = name, .name_length = suffix - name},
                  kernel);
}

/* Clang writes no index of addresses, so each unit is asked. */
static bool find_unit(Dwarf *dwarf, uint64_t address, Dwarf_Die *unit)
{
    for (Dwarf_CU *cursor = NULL; dwarf_get_units(dwarf, cursor, &cursor, NULL, NULL, unit, NULL) == 0;)
        if (dwarf_haspc(unit, address) > 0)
            return true;
    return false;
}

static bool read_line(Dwarf_Die *unit, uint64_t address, emu_source_line *source)
{
    int number = 0;
    Dwarf_Line *line = dwarf_getsrc_die(unit, address);
    const char *file = line && dwarf_lineno(line, &number) == 0 ? dwarf_linesrc(line, NULL, NULL) : NULL;
    if (!file || number <= 0)
        return false;
    snprintf(source->file, sizeof source->file, "%s", file);
    source->line = number;
    return true;
}

bool emu_code_find_line(uint64_t pc, emu_source_line *source)
{
    EMU_LOCK(&lock);
    code_object *object = emu_ranges_find(&table, pc);
    if (!object)
        return false;
    if (!object->dwarf_tried)
        object->dwarf = dwarf_begin_elf(object->elf, DWARF_C_READ, NULL);
    object->dwarf_tried = true;

    Dwarf_Die unit;
    uint64_t address = pc - object->delta;
    if (!object->dwarf || !find_unit(object->dwarf, address, &unit))
        return false;
    for (uint64_t back = 0; back <= MAX_LINELESS_BYTES; back += sizeof(uint32_t))
        if (read_line(&unit, address - back, source))
            return true;
    return false;
}
