#include "tests/self/reports/samples.h"

const char *verdict(const char *name, unsigned gpu, const char *status, const char *message)
{
    return text("{\"case\": \"%s\", \"device\": \"gpu:%u\", \"status\": \"%s\", \"seconds\": 0.25, "
                "\"message\": \"%s\", \"replay\": \"hsatest run '%s'\"}",
                name, gpu, status, message, name);
}

const char *timed(const char *name, unsigned gpu, double median, double spread)
{
    return text(
        "{\"case\": \"%s\", \"device\": \"gpu:%u\", \"status\": \"pass\", \"seconds\": 1, \"message\": \"\", "
        "\"median_seconds\": %g, \"spread_seconds\": %g, \"bytes\": 1000000}",
        name, gpu, median, spread);
}

static const char *device(unsigned gpu)
{
    return text("{\"name\": \"gpu:%u\", \"target\": \"gfx90a:xnack-\", \"product\": \"MI210\", "
                "\"pci_address\": \"0000:0%u:00.0\", \"firmware\": \"MEC 78\"}",
                gpu, gpu + 1);
}

void write_report(const char *path, const char *host, const char *members, const char *const *results)
{
    g_autofree char *joined = g_strjoinv(",\n", (char **)results);
    write_file(path, text("{\"format\": 1, \"seed\": 7, \"host\": \"%s\", \"runtime\": \"ROCr 1.14.0\", "
                          "\"driver\": \"6.10.5\", \"devices\": [%s, %s], %s\n\"results\": [\n%s]}\n",
                          host, device(0), device(1), members, joined));
}
