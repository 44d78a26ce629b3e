#include "ctest/cli/compiler_log.h"

#include "ctest/cli/command.h"

#include <stdio.h>

void ht_show_compiler_log(const char *log)
{
    g_auto(GStrv) lines = g_strsplit(log ? log : "", "\n", -1);
    for (char **line = lines; *line && (**line || line[1]); line++) {
        g_autofree char *safe = ht_printable(*line);
        fprintf(stderr, "%s\n", safe);
    }
}
