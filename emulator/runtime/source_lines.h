/* From an instruction to the line of the user's source that it came from. */
#ifndef EMULATOR_RUNTIME_SOURCE_LINES_H
#define EMULATOR_RUNTIME_SOURCE_LINES_H

#include "emulator/runtime/code_objects.h"

#include <elfutils/libdw.h>

/* `address` is one in the file. */
bool emu_source_find(Dwarf *dwarf, uint64_t address, emu_source_line *source);

/* The language's own headers: a line inside atomicAdd or __syncthreads helps nobody. */
bool emu_source_is_built_in(const char *file);

#endif
