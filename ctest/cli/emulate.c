/* hsatest emulate: runs any program with the emulator preloaded. */
#include "ctest/cli/command.h"
#include "ctest/devices/choice.h"
#include "ctest/runner/environment.h"
#include "util/emulator_protocol.h"
#include "util/fault_catalog.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

static char **gpus;

static int emulate(const ht_options *options)
{
    if (!*options->arguments)
        return ht_usage_error("no command to emulate (try 'hsatest emulate -- rocminfo')");
    ht_error error;
    g_autofree char *machine = gpus ? g_strjoinv("+", gpus) : g_strdup(HT_EMU_DEFAULT_TARGET);
    unsigned gpu_count = ht_machine_check(machine, &error);
    if (!gpu_count ||
        (options->inject && !ht_fault_parse(options->inject, gpu_count, &(ht_fault_plan){0}, &error)))
        return ht_complain(&error);

    ht_emulation emulation = {.machine = machine,
                              .inject = options->inject,
                              .check = options->check,
                              .seed = options->seed,
                              .shuffle = options->shuffle};
    g_auto(GStrv) environment = ht_child_environment(&emulation, &error);
    if (!environment)
        return ht_complain(&error);
    if (options->inject || options->shuffle)
        fprintf(stderr, "hsatest: seed %" PRIu64 "\n", options->seed);
    execvpe(*options->arguments, (char **)options->arguments, environment);
    int cause = errno;
    ht_usage_error("cannot run %s: %s", *options->arguments, g_strerror(cause));
    return cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

static const GOptionEntry entries[] = {
    {"gpu", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &gpus, "The GPUs to emulate; gfx90a by default",
     "TARGET[+TARGET]"},
    {0},
};

static const ht_command emulate_command = {
    .name = "emulate",
    .arguments = "-- COMMAND...",
    .summary = "Run any ROCm program on the emulator",
    .shared = HT_OPTIONS_SEED | HT_OPTIONS_INJECT | HT_OPTIONS_CHECK,
    .entries = entries,
    .takes_command = true,
    .run = emulate,
};
HT_COMMAND(emulate_command)
