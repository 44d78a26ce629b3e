/* From an instruction to the line of the user's source that it came from. */
#ifndef EMULATOR_RUNTIME_SOURCE_LINES_H
#define EMULATOR_RUNTIME_SOURCE_LINES_H

#include "emulator/runtime/code_objects.h"

/* `address` is one in the file. */
bool emu_source_find_unit(Dwarf *dwarf, uint64_t address, Dwarf_Die *unit);

/* Answers with an emu_source_line. */
emu_unit_question emu_source_find;

/* The language's own headers: a line inside atomicAdd or __syncthreads helps nobody. */
bool emu_source_is_built_in(const char *file);

#endif
