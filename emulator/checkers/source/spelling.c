#include "emulator/checkers/source/spelling.h"

#include "emulator/checkers/basics.h"
#include "emulator/runtime/code_objects.h"
#include "util/count.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define MAX_SOURCE_BYTES (64 << 20)
#define SPACES " \t\r\n"
#define NAME_CHARACTERS "_0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
/* Zeros before the text, at which a scan backwards stops. */
#define MARGIN 2

typedef struct excerpt {
    char *memory;
    const char *text; /* the whole file; it and the rest are "" if they are unknown */
    const char *line, *column;
    bool borrowed;
} excerpt;

static void free_excerpt(excerpt *source)
{
    free(source->memory);
}

#define EXCERPT(name, pc) __attribute__((cleanup(free_excerpt))) excerpt name = read_excerpt(pc)

/* The name comes from the code object, and could be that of a pipe or a device. */
static char *read_source(const char *path)
{
    struct stat status;
    bool usable = stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size <= MAX_SOURCE_BYTES;
    FILE *file = usable ? fopen(path, "re") : NULL;
    if (!file)
        return NULL;
    char *memory = check_allocate_zeroed(MARGIN + status.st_size + 1);
    memory[MARGIN + fread(memory + MARGIN, 1, status.st_size, file)] = '\0';
    fclose(file);
    return memory;
}

static const char *next_line(const char *text)
{
    text += strcspn(text, "\n");
    return *text ? text + 1 : text;
}

static excerpt read_excerpt(uint64_t pc)
{
    emu_source_line place;
    excerpt source = {emu_code_find_line(pc, &place) ? read_source(place.file) : NULL, "", "", "", false};
    if (!source.memory)
        return source;
    source.line = source.text = source.memory + MARGIN;
    for (unsigned number = 1; number < place.line && *source.line; number++)
        source.line = next_line(source.line);
    source.borrowed = place.borrowed;
    if (place.column && place.column <= strcspn(source.line, "\n"))
        source.column = source.line + place.column - 1;
    return source;
}

bool check_has_source(uint64_t pc)
{
    EXCERPT(source, pc);
    return source.memory;
}

static bool is_one_of(char character, const char *set)
{
    return character && strchr(set, character);
}

static const char *skip(const char *text, const char *set)
{
    return text + strspn(text, set);
}

static const char *skip_back(const char *text, const char *set)
{
    while (is_one_of(text[-1], set))
        text--;
    return text;
}

static const char *after_name(const char *name)
{
    return skip(skip(name, NAME_CHARACTERS), SPACES);
}

/* The next place where the name stands as a whole word, or NULL. */
static const char *find_name(const char *text, const char *name, size_t length)
{
    for (; length && *text; text++)
        if (strncmp(text, name, length) == 0 && !is_one_of(text[-1], NAME_CHARACTERS) &&
            !is_one_of(text[length], NAME_CHARACTERS))
            return text;
    return NULL;
}

/* Clang places a store, and the load of an update, at the operator. */
static bool is_assignment(const char *text)
{
    return *skip(text, "+-*/%&|^<>") == '=' || check_starts_with(text, "++") || check_starts_with(text, "--");
}

static bool is_plain(const char *column)
{
    if (is_assignment(column) || *column == '*')
        return true;
    return is_one_of(*column, NAME_CHARACTERS) &&
           (*after_name(column) == '[' || is_one_of(column[-1], ".>")) && *after_name(column) != '(';
}

bool check_is_spelt_plain(uint64_t pc)
{
    EXCERPT(source, pc);
    return is_plain(source.column);
}

/* Up to a comment or the end of the line, which a backslash puts off. */
static bool line_has(const char *line, const char *word)
{
    for (; *line && *line != '\n' && !check_starts_with(line, "//"); line++) {
        if (check_starts_with(line, word))
            return true;
        if (*line == '\\' && *skip(line + 1, "\r") == '\n')
            line = skip(line + 1, "\r");
    }
    return false;
}

/* Compilers turn an exchange whose result is unused into a store, and an addition of zero into a load. */
static bool spells_atomic(const char *line, bool store)
{
    static const char *const stores[] = {"atomic_store",    "atomic_xchg", "atom_xchg", "atomicExch",
                                         "atomic_exchange", "flag_clear",  ".store("};
    if (!store)
        return line_has(line, "atomic_load") || line_has(line, ".load(") ||
               (line_has(line, "atom") && line_has(line, ", 0"));
    for (size_t i = 0; i < HT_COUNT(stores); i++)
        if (line_has(line, stores[i]))
            return true;
    return false;
}

static bool is_atomic_macro(const excerpt *source, bool store)
{
    size_t length = strspn(source->column, NAME_CHARACTERS);
    for (const char *at = source->text; (at = find_name(at, source->column, length)); at += length)
        if (check_starts_with(skip_back(skip_back(at, SPACES), NAME_CHARACTERS), "define") &&
            spells_atomic(at, store))
            return true;
    return false;
}

bool check_is_spelt_atomic(uint64_t pc, bool store)
{
    EXCERPT(source, pc);
    /* Code that the compiler has merged from two paths has no line, and could be from any. */
    for (const char *line = source.text; source.borrowed && *line; line = next_line(line))
        if (spells_atomic(line, store))
            return true;
    return !is_plain(source.column) && (spells_atomic(source.line, store) || is_atomic_macro(&source, store));
}

static const char *before_subscripts(const char *end)
{
    unsigned depth = 0;
    for (; end[-1] && (depth || is_one_of(end[-1], "]" SPACES)); end--)
        depth += (end[-1] == ']') - (end[-1] == '[');
    return end;
}

/* The first name of the subscripts and members that end here. */
static const char *root_before(const char *end)
{
    const char *name = skip_back(before_subscripts(end), NAME_CHARACTERS), *gap = skip_back(name, SPACES);
    return gap[-1] == '.' ? root_before(gap - 1) : name;
}

/* Clang places a load at the array's name, or else at the member's. */
static const char *root_at(const char *column)
{
    const char *next = after_name(column);
    if (check_starts_with(column, "atom") && *next == '(' && *skip(next + 1, SPACES) == '&')
        return skip(next + 1, "&" SPACES);
    if (!is_assignment(column))
        return root_before(skip(column, NAME_CHARACTERS));
    bool is_prefix = *skip(column, "+-") != '=' && is_one_of(*skip(column, "+-"), NAME_CHARACTERS);
    return is_prefix ? skip(column, "+-") : root_before(column);
}

bool check_is_spelt_element(uint64_t pc, char *name, size_t capacity)
{
    EXCERPT(source, pc);
    if (!is_one_of(*source.column, NAME_CHARACTERS) && !is_assignment(source.column))
        return false;
    const char *root = root_at(source.column);
    size_t length = strspn(root, NAME_CHARACTERS);
    snprintf(name, capacity, "%.*s", (int)length, root);
    return length && length < capacity && *after_name(root) == '[' && !check_starts_with(root - 2, "->");
}

/* After a type or a star it is declared or followed. As an argument it may go to a macro that swaps. */
bool check_may_be_reassigned(uint64_t pc, const char *name)
{
    EXCERPT(source, pc);
    size_t length = strlen(name);
    for (const char *at = source.text; (at = find_name(at, name, length)); at += length) {
        char before = skip_back(at, SPACES)[-1], after = *after_name(at);
        if (before != '*' && (after == '=' || (is_one_of(after, ",);") && is_one_of(before, "(,&"))))
            return true;
    }
    return false;
}
