/* A decoded instruction, as observers and fault reports see it. */
#ifndef EMULATOR_ISA_INSTRUCTION_H
#define EMULATOR_ISA_INSTRUCTION_H

#include <stdbool.h>
#include <stdint.h>

/* One numbering for all registers on all generations. s0 is 0. */
enum {
    EMU_REG_VCC = 106,
    EMU_REG_TTMP = 108,
    EMU_REG_M0 = 124,
    EMU_REG_EXEC = 126,
    EMU_REG_FLAT_SCRATCH = 128,
    EMU_REG_XNACK_MASK = 130,
    EMU_REG_SCC = 132,
    EMU_REG_DISCARD = 134, /* takes what is written to `null`; never listed as a use */
    EMU_SCALAR_REGS = 136,
    EMU_REG_V0 = 256,
    EMU_REG_A0 = 512,
    EMU_REG_TRANSIT = 768, /* no code names it: it holds what a load takes straight to local memory */
    EMU_REG_END = 832,     /* a multiple of 64, for sets of registers */
};

typedef enum emu_unit {
    EMU_UNIT_OTHER, /* hints, messages, modes, traps, the end of the program */
    EMU_UNIT_SCALAR_ALU,
    EMU_UNIT_VECTOR_ALU,
    EMU_UNIT_BRANCH,
    EMU_UNIT_SCALAR_MEMORY, /* also clocks and messages that answer through the same counter */
    EMU_UNIT_VECTOR_MEMORY, /* global, buffer and scratch */
    EMU_UNIT_FLAT_MEMORY,
    EMU_UNIT_LOCAL_MEMORY, /* also permutes and swizzles */
    EMU_UNIT_WAIT,         /* s_waitcnt* and s_wait_*; the counts are in the low 16 bits of `word` */
    EMU_UNIT_BARRIER,
    EMU_UNIT_CACHE, /* the invalidations and write-backs that fences are made of */
} emu_unit;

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
} emu_register_use;

#define EMU_MAX_USES 14
#define EMU_MAX_OBSERVERS 8

typedef struct emu_instruction {
    uint64_t pc;
    uint32_t size;
    uint32_t word;    /* the first four bytes */
    const char *text; /* as LLVM prints it */
    emu_unit unit;
    /* Each part's operation, without its encoding suffix. ALU operations have one name on all generations. */
    const char *operation[2];
    bool crosses_lanes; /* a lane's result may come from another lane */
    bool coherent;      /* a memory access with glc, sc0, sc1 or a scope: atomic or volatile in the source */
    unsigned use_count;
    emu_register_use uses[EMU_MAX_USES];
    /* For what each observer derives from the instruction. Freed with free() when the code is dropped. */
    void *_Atomic notes[EMU_MAX_OBSERVERS];
} emu_instruction;

#endif
