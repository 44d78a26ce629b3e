/* A decoded instruction, as observers and fault reports see it. */
#ifndef EMULATOR_ISA_INSTRUCTION_H
#define EMULATOR_ISA_INSTRUCTION_H

#include "emulator/isa/decoded.h"

typedef enum emu_role {
    EMU_ROLE_READ,
    EMU_ROLE_ADDRESS,    /* read to form an address, or to choose a lane or a register */
    EMU_ROLE_READ_MASK,  /* scalar, one bit for each lane: a carry in or a selector */
    EMU_ROLE_WRITE,      /* a vector register is written in active lanes only */
    EMU_ROLE_WRITE_PART, /* some bytes are written and the rest keep their value */
    EMU_ROLE_WRITE_MASK, /* scalar, one bit for each lane: a carry out or a comparison */
} emu_role;

/* Every register that an instruction touches is listed, but for EXEC as the mask of a vector instruction. */
typedef struct emu_register_use {
    uint16_t first;
    uint8_t count;
    uint8_t role; /* an emu_role */
    uint8_t
        part; /* dual issue, packed operations and swaps have two: a result depends on its own part only */
    uint8_t bytes; /* one bit for each byte of a register that is touched: 0xf unless a half or a byte is
                      chosen */
    bool relative; /* M0 is added to `first` */
    uint8_t index_position; /* in M0 */
} emu_register_use;

#define EMU_MAX_USES 14
#define EMU_MAX_OBSERVERS 8

typedef struct emu_instruction {
    uint64_t pc;
    uint32_t size;            /* 0 if there is no instruction at `pc` */
    emu_unit unit;            /* the opcode's, unless the instruction cannot run */
    const emu_opcode *opcode; /* never NULL; with dual issue, this and `decoded` are the first part's */
    emu_op operations[2];     /* the meaning of each part, where the opcode has one */
    bool crosses_lanes;       /* a lane's result may come from another lane */
    bool coherent; /* a memory access with glc, sc0, sc1 or a scope: atomic or volatile in the source */
    _Atomic uint8_t holding; /* of an atomic: see engine/run/held.h */
    unsigned use_count;
    emu_register_use uses[EMU_MAX_USES];
    /* For what each observer derives from the instruction. Freed with free() when the code is dropped. */
    void *_Atomic notes[EMU_MAX_OBSERVERS];
    emu_decoded decoded;

    /* What its text is made from. */
    const emu_chip *chip;
    uint8_t lanes;
    uint8_t bytes[EMU_MAX_INSTRUCTION_BYTES];
} emu_instruction;

typedef struct emu_text {
    char text[EMU_MAX_TEXT];
} emu_text;

/* For messages. Empty if there was no code to fetch. */
static inline emu_text emu_instruction_text(const emu_instruction *instruction)
{
    emu_text printed = {""};
    if (instruction->chip)
        emu_disassemble(instruction->chip, instruction->lanes, instruction->bytes, sizeof instruction->bytes,
                        printed.text);
    return printed;
}

/* Of a branch, or of a call with a constant target. */
static inline uint64_t emu_branch_target(const emu_instruction *instruction)
{
    return instruction->pc + instruction->size + (int64_t)instruction->decoded.immediate * 4;
}

#endif
