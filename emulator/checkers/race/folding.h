/*
 * Waves often fill a line with equal pieces, one after another. From the second on, those share an entry,
 * which has the first behind it. So such a line keeps them all in two.
 */
#ifndef EMULATOR_CHECKERS_RACE_FOLDING_H
#define EMULATOR_CHECKERS_RACE_FOLDING_H

#include "emulator/checkers/race/history.h"

/* Returns whether the line's newest entry has taken this one in. */
bool check_entry_fold(check_entry *newest, const check_entry *added);

/* Gives each access of the line its own entry again. */
void check_line_unfold(check_line *line, check_pool *pool);

#endif
