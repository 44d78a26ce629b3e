/* Preloaded before ROCr, it breaks hsa_init in the way that BROKEN_RUNTIME names. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

__attribute__((visibility("default"))) int hsa_init(void);

int hsa_init(void)
{
    const char *how = getenv("BROKEN_RUNTIME");
    while (how && strcmp(how, "hangs") == 0)
        pause();
    if (how && strcmp(how, "dies") == 0)
        raise(SIGKILL);
    _exit(0);
}
