/*
 * Which parts of pinned and managed memory the host has written. Nothing can watch its stores without
 * changing how system calls behave, so new memory gets a pattern, and a word that no longer holds it has been
 * written.
 */
#ifndef EMULATOR_CHECKERS_UNINITIALISED_HOST_WRITES_H
#define EMULATOR_CHECKERS_UNINITIALISED_HOST_WRITES_H

#include "emulator/checkers/uninitialised/definedness.h"

/* For a new allocation, before the program has its address. */
void check_host_memory_allocated(uint64_t address, uint64_t size);

/* Before any access of a kernel's is examined. Returns the lanes that would load only the pattern. */
uint64_t check_host_memory_access(const check_access *access);

/* Before a copy takes the state of these bytes along. */
void check_host_memory_refresh(check_definedness *memory, uint64_t address, uint64_t size);

/*
 * The host has waited for the GPU, and may read its results. Many programs count on new memory being zero, so
 * in the buffers that the GPU has written to, zeros replace the pattern, and all counts as written from then
 * on.
 */
void check_host_memory_hand_over(void);

#endif
