/* An instruction's text, taken apart. */
#ifndef EMULATOR_ISA_DECODE_SYNTAX_H
#define EMULATOR_ISA_DECODE_SYNTAX_H

#include "emulator/isa/decode/disassembler.h"

#define EMU_MAX_NAME 64
#define EMU_MAX_TERMS 6
#define EMU_MAX_MODIFIERS 12

typedef enum emu_term_kind {
    EMU_TERM_REGISTER,
    EMU_TERM_INTEGER,
    EMU_TERM_LITERAL, /* printed in hexadecimal: 32 bits whose place in a wider value depends on its type */
    EMU_TERM_REAL,
    EMU_TERM_NULL, /* also `off` */
    EMU_TERM_VCC_IS_ZERO,
    EMU_TERM_EXEC_IS_ZERO,
} emu_term_kind;

/* An operand, as it is written. */
typedef struct emu_term {
    emu_term_kind kind;
    unsigned reg;
    unsigned count;
    int64_t integer;
    double real;
    bool negated;
    bool absolute;
    bool sign_extended;
    bool high_half;
} emu_term;

typedef struct emu_modifier {
    char name[24];
    char value[48]; /* what follows the colon */
    bool taken;
} emu_modifier;

typedef struct emu_syntax {
    char mnemonic[EMU_MAX_NAME]; /* without its encoding's suffix */
    unsigned term_count;
    emu_term terms[EMU_MAX_TERMS];
    unsigned modifier_count;
    emu_modifier modifiers[EMU_MAX_MODIFIERS];
} emu_syntax;

/* Reads up to the end or to the "::" of a dual instruction. Whatever is no operand counts as a modifier. */
void emu_syntax_parse(const char *text, emu_syntax *syntax);

/* These mark a modifier as understood. One that nobody takes makes the instruction unsupported. */
const char *emu_take_modifier(emu_syntax *syntax, const char *name);
int64_t emu_take_number(emu_syntax *syntax, const char *name, int64_t absent);
/* For a list such as op_sel:[0,1,0]: element i is in the `width` bits from i * width. */
uint32_t emu_take_list(emu_syntax *syntax, const char *name, unsigned width, uint32_t absent);

/* The one name that an ALU operation has in the tables, whatever its generation calls it. */
void emu_canonical_name(const char *mnemonic, char name[EMU_MAX_NAME]);

bool emu_starts_with(const char *text, const char *prefix);

#endif
