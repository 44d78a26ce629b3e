/*
 * Errors. The callee describes and the caller decides: no hsatest library prints or exits.
 *
 * A function that can fail takes `ht_error *error` last and returns false or NULL. `error` may be NULL.
 * It owns no memory, so there is nothing to free:
 *
 *     ht_error error;
 *     if (!ht_something(..., &error))
 *         fprintf(stderr, "%s\n", error.message);
 */
#ifndef HSATEST_ERROR_H
#define HSATEST_ERROR_H

#include <stdbool.h>

/* Marks what the libraries export. */
#define HT_API __attribute__((visibility("default")))
#define HT_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

#ifdef __cplusplus
#define HT_BEGIN_DECLS extern "C" {
#define HT_END_DECLS }
#else
#define HT_BEGIN_DECLS
#define HT_END_DECLS
#endif

HT_BEGIN_DECLS

typedef enum ht_error_kind {
    HT_ERROR_INPUT = 1,   /* the request, or a file that it names, is wrong */
    HT_ERROR_UNSUPPORTED, /* the request is sound, but this device or build cannot serve it */
    HT_ERROR_DEVICE,      /* a GPU, its driver or its runtime is missing or failed */
    HT_ERROR_TIMEOUT,     /* a wait reached its deadline */
    HT_ERROR_SYSTEM,      /* the host refused: memory, disk, a program that is not installed */
} ht_error_kind;

typedef struct ht_error {
    ht_error_kind kind;
    char message[1024]; /* the cause: one line, no full stop */
    char hint[512];     /* what to do about it, or empty */
} ht_error;

/* Fills in `error` and clears its hint. Returns false, so that a caller can `return ht_error_set(...)`. */
HT_API bool ht_error_set(ht_error *error, ht_error_kind kind, const char *format, ...) HT_PRINTF(3);

/* Sets the hint of an error that is already filled in. Returns false. */
HT_API bool ht_error_hint(ht_error *error, const char *format, ...) HT_PRINTF(2);

/* Puts context and ": " before the message of an error that is already filled in. Returns false. */
HT_API bool ht_error_prefix(ht_error *error, const char *format, ...) HT_PRINTF(2);

HT_END_DECLS

#endif
