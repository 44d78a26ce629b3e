/* Tables of known answers, worked out from each instruction's definition. */
#ifndef TESTS_SELF_ISA_ANSWERS_H
#define TESTS_SELF_ISA_ANSWERS_H

#include "tests/self/isa/machine.h"

enum {
    G900 = 1 << 0,
    G90A = 1 << 1,
    G942 = 1 << 2,
    G10 = 1 << 3,
    G11 = 1 << 4,
    G11_WAVE64 = 1 << 5,
    G12 = 1 << 6,
    G9 = G900 | G90A | G942,
    G11_UP = G11 | G11_WAVE64 | G12,
    G10_UP = G10 | G11_UP,
    WAVE64 = G9 | G11_WAVE64,
    WAVE32 = G10 | G11 | G12,
    ALL = G9 | G10_UP,
};
#define MACHINE_COUNT 7

#define UNTOUCHED 0xdeadbeef

/*
 * The code finds a, b and c in v[2:3], v[4:5] and v[6:7] and in s[12:13], s[14:15] and s[16:17], and the lane
 * in v0. It leaves its result in v[8:9], where both halves start as UNTOUCHED; v9 is compared only if the
 * code names it. `data` holds the numbers from 1000 up, from byte 1024 on.
 */
typedef struct answer {
    unsigned machines;
    const char *code;
    uint64_t a, b, c;
    uint64_t expected;
    unsigned lane;
} answer;

void check_answers(unsigned machine, const answer *answers, size_t count);

#define ANSWERS(name, ...) \
    TEST_LOOP(name, MACHINE_COUNT) \
    { \
        static const answer answers[] = {__VA_ARGS__}; \
        check_answers(_i, answers, G_N_ELEMENTS(answers)); \
    }

#endif
