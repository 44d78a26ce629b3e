/*
 * All that the harness and the emulator share. The harness preloads the emulator into a child process,
 * describes the machine in that process's environment, and reads what the emulator reports.
 */
#ifndef UTIL_EMULATOR_PROTOCOL_H
#define UTIL_EMULATOR_PROTOCOL_H

#include <stdbool.h>
#include <stdint.h>

#define HT_EMU_LIBRARY "libhsatest-emulator.so"
#define HT_EMU_TRANSLATOR "hsatest-translator"   /* a program beside it */
#define HT_EMU_TRANSLATOR_TASK "hsatest-transla" /* as Linux names that, and the thread that starts it */

#define HT_EMU_MAX_GPUS 16
#define HT_EMU_DEFAULT_TARGET "gfx90a"

/*
 * The environment. Every variable is optional, and an empty one counts as unset. They are read when the
 * process first looks for a GPU; a bad value ends it with one line on stderr and exit status 2.
 */
#define HT_EMU_ENV_GPUS "HSATEST_EMU_GPUS"       /* targets joined by '+': "gfx90a+gfx1030" */
#define HT_EMU_ENV_VRAM "HSATEST_EMU_VRAM_MIB"   /* of each GPU, backed only when touched; default 4096 */
#define HT_EMU_ENV_SEED "HSATEST_EMU_SEED"       /* decimal, 64 bits; places faults and orders a shuffle */
#define HT_EMU_ENV_SHUFFLE "HSATEST_EMU_SHUFFLE" /* "1": the seed orders workgroups and waves */
#define HT_EMU_ENV_THREADS "HSATEST_EMU_THREADS" /* for one dispatch; default: the usable cores */
#define HT_EMU_ENV_SIMD "HSATEST_EMU_SIMD"       /* "avx512", "avx2" or "portable"; default: the best */
#define HT_EMU_ENV_INTERPRET "HSATEST_EMU_INTERPRET" /* "1": no code is translated for the host */
/* "1": all code is, before it runs. */
#define HT_EMU_ENV_TRANSLATE_ALL "HSATEST_EMU_TRANSLATE_ALL"
#define HT_EMU_ENV_INJECT "HSATEST_EMU_INJECT" /* faults, as ht_fault_parse (fault_catalog.h) takes them */
#define HT_EMU_ENV_CHECK "HSATEST_EMU_CHECK"   /* names of check_kinds.h joined by ',': "all,leak" */
#define HT_EMU_ENV_REPORT "HSATEST_EMU_REPORT" /* the absolute path of the report file */
/* Patterns of fnmatch, each on a line: after '+' for kernels to check, after '-' for those to leave out. */
#define HT_EMU_ENV_KERNELS "HSATEST_EMU_KERNELS"
/* "1": faults lie dormant outside begin_work and end_work, other than those that act on opening the GPU. */
#define HT_EMU_ENV_AWAIT_WORK "HSATEST_EMU_AWAIT_WORK"
#define HT_EMU_ENV_RESTRICT_LOG "HSATEST_EMU_RESTRICT_LOG" /* "1": the kernel's log may not be read */
/* The path in /proc of a memory file of this name, empty at first. Processes that share it are one machine.
 */
#define HT_EMU_ENV_STATE "HSATEST_EMU_STATE"
#define HT_EMU_STATE_NAME "hsatest-machine"
/* If set, the faults' places are reported as the process starts, not when one first opens the driver. */
#define HT_EMU_ENV_TELL_PLACES "HSATEST_EMU_TELL_PLACES"

/*
 * The report: one JSON object a line, each appended with a single write as soon as it is known, so that it
 * survives a crash and many processes can share a file. The emulator creates the file if it must. With no
 * report file, each record's message goes to stderr instead. Readers ignore unknown types and members.
 *
 * Every record has "type", "message" (complete, for people; one line but for findings) and "in_work" (true
 * between begin_work and end_work). "gpu" is an index into the machine's GPUs. Addresses are strings:
 * "0x7f00".
 */

/*
 * A GPU stopped; written before the runtime hears of it. "gpu"; "cause": "memory-fault",
 * "aperture-violation", "illegal-instruction" (also one that the emulator lacks), "trap" or "bad-packet";
 * and where they apply "kernel", "instruction", "pc", "work_item" ([x, y, z]), "address", "file", "line".
 */
#define HT_EMU_RECORD_GPU_FAULT "gpu-fault"

/* An injected fault took effect: "fault" (its name) and "gpu". Once for each fault, GPU and "in_work". */
#define HT_EMU_RECORD_FIRED "fired"

/* Where the seed put a fault that belongs to one part: "fault", "gpu" and "place". Once for each machine. */
#define HT_EMU_RECORD_PLACED "placed"

/*
 * The process's own work reached the device: "activity" is a name from fault_catalog.h. Once for each, only
 * between begin_work and end_work, and never sent to stderr.
 */
#define HT_EMU_RECORD_ACTIVITY "activity"

/* The loaded runtime made no agent of a GPU: "gpu" and "target". The message says what to install. */
#define HT_EMU_RECORD_UNKNOWN_TARGET "unknown-target"

/* A checker's finding: "kind", "kernel", "file", "line" and "count". */
#define HT_EMU_RECORD_FINDING "finding"

/* The same for accesses that race unless they are atomic, where nothing tells whether they are. */
#define HT_EMU_RECORD_UNDECIDED "undecided"

/*
 * So many more "dispatches" are checked, "foreign" ones of code without facts, and "copies" and fills;
 * "skipped" ones are not. "kernel" is one that is checked for the first time, and "matched" the index of a
 * pattern that names one. Each is optional. Never sent to stderr.
 */
#define HT_EMU_RECORD_CHECKED "checked"

/*
 * Optional requests from inside the emulated process. dlsym(RTLD_DEFAULT, HT_EMU_REQUESTS_SYMBOL) gives a
 * `const ht_emu_requests *`, or NULL where there is no emulator. Any thread may call them at any time.
 */
#define HT_EMU_REQUESTS_SYMBOL "hsatest_emulator_requests"

typedef struct ht_emu_requests {
    /* Bracket a case's own work, as opposed to the harness's preparations. They may repeat, but not nest. */
    void (*begin_work)(void);
    void (*end_work)(void);

    /*
     * Names a buffer and gives its exact bounds, by GPU address, inside a larger allocation whose remainder
     * is guard zones. The name is copied, and forgotten when that allocation is freed.
     */
    void (*name_buffer)(uint64_t address, uint64_t size, const char *name);

    /* Says that these bytes count as never written, though poison was copied there. Call it after the copy.
     */
    void (*mark_undefined)(uint64_t address, uint64_t size);
} ht_emu_requests;

#endif
