/* Preloaded into Slurm, which listens wherever the machine's name leads: often not to 127.0.0.1. */
#include <stdio.h>
#include <unistd.h>

__attribute__((visibility("default"))) int gethostname(char *name, size_t len)
{
    snprintf(name, len, "localhost");
    return 0;
}
