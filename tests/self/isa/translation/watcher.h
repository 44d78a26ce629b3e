/* An observer that sums up what it sees, whether from the interpreter or in passages. */
#ifndef TESTS_SELF_ISA_TRANSLATION_WATCHER_H
#define TESTS_SELF_ISA_TRANSLATION_WATCHER_H

#include <stdbool.h>
#include <stdint.h>

typedef struct watcher_state {
    bool is_watching;
    uint64_t digest;            /* of each instruction and access, in order */
    uint64_t admitted, refused; /* passages; it refuses some for no reason */
    uint64_t broken_promises;   /* of a sighting about its offsets */
} watcher_state;

extern watcher_state watcher;

#endif
