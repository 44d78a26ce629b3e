/* Makes OpenCL C self-contained, to be embedded or to be given to an OpenCL driver. */
#ifndef CTEST_KERNELS_INCLUDES_H
#define CTEST_KERNELS_INCLUDES_H

#include <glib.h>
#include <hsatest/error.h>

/*
 * `text` with each #include "file" that exists beside its includer pasted in, and line markers that keep
 * messages right. Any other #include stays, for the compiler. Includes nest 64 deep at most.
 */
char *ht_paste_includes(const char *path, const char *text, ht_error *error);

/* Appends `directive LINE "PATH"` and a newline. */
void ht_append_line_marker(GString *text, const char *directive, unsigned line, const char *path);

#endif
