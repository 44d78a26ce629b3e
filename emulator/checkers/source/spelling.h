/*
 * Asks the source text, where it is at hand, what machine code does not tell. Slow: ask once for each
 * instruction. Without a line table or the file, every answer is no.
 */
#ifndef EMULATOR_CHECKERS_SOURCE_SPELLING_H
#define EMULATOR_CHECKERS_SOURCE_SPELLING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

bool check_has_source(uint64_t pc);

/* Whether the access is an atomic store, or load. */
bool check_is_spelt_atomic(uint64_t pc, bool store);

/* Whether it is written with operators, as `*p` or `p[i] = 1` are, and so is no call and no macro. */
bool check_is_spelt_plain(uint64_t pc);

/* Whether it is to an element, as in `name[i]` or `name[i][j].x += 1`. */
bool check_is_spelt_element(uint64_t pc, char *name, size_t capacity);

/* Whether anything in the instruction's file could make the pointer `name` point elsewhere. */
bool check_may_be_reassigned(uint64_t pc, const char *name);

#endif
