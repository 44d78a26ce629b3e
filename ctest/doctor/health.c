/* hsatest health: one short line and exit status 0 or 1, in time, whatever the GPUs do. */
#include "ctest/cli/command.h"
#include "ctest/doctor/absence.h"
#include "ctest/report/text.h"
#include "ctest/runner/job.h"

#include <unistd.h>

#define HEALTH_CASE "runtime/health/quick"
#define DEFAULT_SECONDS 5.0

/* Shares of the deadline: when the devices must be known, when they must have passed, and when we answer. */
#define DISCOVERY_SHARE 0.6
#define CHECK_SHARE 0.8
#define ANSWER_SHARE 0.9

enum { LINE_BYTES = 79 /* and a newline */, LONGEST_NAME = 24 };

static int expected_gpus;

/* The watchdog reads this, so it changes only under the lock. */
static struct {
    GMutex lock;
    GPtrArray *devices; /* NULL until they are known */
    char **troubles;    /* for each device: what is wrong with it so far, or NULL once it has passed */
    char *absence;      /* why a GPU is missing, if that is known */
} state;

static void append_name(GString *line, const ht_device_ref *device)
{
    if (strlen(device->name) <= LONGEST_NAME)
        g_string_append(line, device->name);
    else
        g_string_append_printf(line, "gpu:%u", device->index);
}

/* One bad GPU gets its address too. Several get their numbers first, so that none is cut off. */
static void describe_bad(GString *line, const GArray *bad)
{
    unsigned first = g_array_index(bad, unsigned, 0);
    const ht_device_ref *device = state.devices->pdata[first];
    g_string_append(line, "FAIL: ");
    if (bad->len == 1) {
        append_name(line, device);
        if (*device->info.pci_address && !device->info.emulated)
            g_string_append_printf(line, " (%s)", device->info.pci_address);
    }
    for (unsigned i = 0; bad->len > 1 && i < bad->len; i++) {
        const ht_device_ref *next = state.devices->pdata[g_array_index(bad, unsigned, i)];
        g_string_append_printf(line, "%s%u", i ? "," : "gpu:", next->index);
    }
    g_string_append_printf(line, ": %s", state.troubles[first]);
}

static bool judge(GString *line)
{
    if (!state.devices) {
        g_string_append(line, "FAIL: the runtime hangs while looking for GPUs");
        return false;
    }
    g_autoptr(GArray) bad = g_array_new(FALSE, FALSE, sizeof(unsigned));
    unsigned present = 0, emulated = 0;
    for (unsigned i = 0; i < state.devices->len; i++) {
        const ht_device_ref *device = state.devices->pdata[i];
        present += !device->missing;
        emulated += device->info.emulated;
        if (state.troubles[i])
            g_array_append_val(bad, i);
    }
    if (present < state.devices->len && state.absence)
        g_string_printf(line, "FAIL: %s", state.absence);
    else if (!present && strstr(state.troubles[0], "HSA_STATUS"))
        g_string_append(line, "FAIL: the runtime does not start; 'hsatest doctor' says why");
    else if (!present)
        g_string_printf(line, "FAIL: %s", state.troubles[0]);
    else if (bad->len)
        describe_bad(line, bad);
    else if (present < (unsigned)expected_gpus)
        g_string_printf(line, "FAIL: found %u of %d GPUs%s%s", present, expected_gpus,
                        state.absence ? "; " : "", state.absence ? state.absence : "");
    else
        g_string_printf(line, "OK: %u %sGPU%s", present, emulated ? "emulated " : "", ht_plural(present));
    return !bad->len && present >= (unsigned)expected_gpus;
}

/* Prints the verdict as things stand. The lock is kept, so that there is never a second line. */
static int answer(void)
{
    g_mutex_lock(&state.lock);
    g_autoptr(GString) line = g_string_new(NULL);
    bool healthy = judge(line);
    g_autofree char *first_line = g_strndup(line->str, strcspn(line->str, "\n"));
    g_autofree char *printable = ht_printable(first_line), *ascii = g_str_to_ascii(printable, "C");
    if (strlen(ascii) > LINE_BYTES)
        g_strlcpy(ascii + LINE_BYTES - 3, "...", sizeof "...");
    puts(ascii);
    fflush(stdout);
    return healthy ? HT_EXIT_PASSED : HT_EXIT_FAILED;
}

/* A process that is stuck in the driver cannot be killed, and so cannot be waited for either. */
static void *watch(void *deadline)
{
    /* The main thread waits for signals. */
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    while (ht_now() < *(double *)deadline)
        g_usleep((gulong)MAX((*(double *)deadline - ht_now()) * G_USEC_PER_SEC, 1));
    _exit(answer());
}

/* In so short a line there is no room for where in the case it happened. */
static char *without_context(const char *message)
{
    g_autoptr(GRegex) context = g_regex_new("^(\\S+\\.c:\\d+: |kernel '\\w+': |GPU \\d+: )+", 0, 0, NULL);
    return g_regex_replace_literal(context, message, -1, 0, "", 0, NULL);
}

static bool finished(const ht_job *job, ht_result *result, void *context G_GNUC_UNUSED)
{
    unsigned index;
    g_ptr_array_find(state.devices, job->device, &index);
    g_mutex_lock(&state.lock);
    if (result->status != HT_TIMEOUT) {
        g_free(state.troubles[index]);
        state.troubles[index] = result->status == HT_PASS ? NULL : without_context(result->message);
    }
    g_mutex_unlock(&state.lock);
    ht_result_free(result);
    return true;
}

static void explain_absence(const char *inject, double seconds)
{
    const ht_device_ref *lacking =
        state.devices->len < (unsigned)expected_gpus ? state.devices->pdata[0] : NULL;
    for (unsigned i = 0; i < state.devices->len; i++)
        if (((const ht_device_ref *)state.devices->pdata[i])->missing)
            lacking = state.devices->pdata[i];
    char *absence = lacking ? ht_explain_absence(lacking, inject, seconds) : NULL;
    g_mutex_lock(&state.lock);
    state.absence = absence;
    g_mutex_unlock(&state.lock);
}

static void check_devices(GPtrArray *devices, const ht_job *model)
{
    g_autoptr(GArray) jobs = g_array_new(FALSE, FALSE, sizeof(ht_job));
    g_mutex_lock(&state.lock);
    state.devices = devices;
    state.troubles = g_new0(char *, devices->len);
    for (unsigned i = 0; i < devices->len; i++) {
        ht_job job = *model;
        job.device = devices->pdata[i];
        state.troubles[i] = g_strdup(job.device->missing ? job.device->problem.message : "hangs");
        if (!job.device->missing)
            g_array_append_val(jobs, job);
    }
    g_mutex_unlock(&state.lock);
    ht_jobs_run(&g_array_index(jobs, ht_job, 0), jobs->len,
                &(ht_schedule){.width = jobs->len, .finished = finished});
}

/* Never `auto`: a node whose GPUs are gone must not pass on the emulator. */
static char **device_specs(const ht_options *options)
{
    char **specs = g_strdupv(*options->devices ? (char **)options->devices : (char *[]){"auto", NULL});
    for (char **spec = specs; *spec; spec++)
        if (g_ascii_strcasecmp(*spec, "auto") == 0)
            g_strlcpy(*spec, "gpu", sizeof "auto");
    return specs;
}

static int health(const ht_options *options)
{
    static double deadline;
    double start = ht_now(), seconds = options->timeout ? options->timeout : DEFAULT_SECONDS;
    if (expected_gpus < 0)
        return ht_usage_error("--expect-gpus takes a number of GPUs, not %d", expected_gpus);
    g_auto(GStrv) specs = device_specs(options);
    for (char **spec = specs; *spec; spec++) {
        if (g_ascii_strncasecmp(*spec, "cl", 2) == 0)
            return ht_usage_error("health checks GPUs through HSA, so --device cannot be %s", *spec);
        if (options->inject && g_ascii_strncasecmp(*spec, "emu", 3) != 0)
            return ht_usage_error("--inject needs --device emu");
    }
    deadline = start + ANSWER_SHARE * seconds;
    g_thread_unref(g_thread_new("watchdog", watch, &deadline));

    ht_error error;
    ht_device_choice choice;
    ht_job job = {
        .entry = ht_entry_find(NULL, HEALTH_CASE, &error), .seed = options->seed, .inject = options->inject};
    if (!job.entry || !ht_devices_choose((const char *const *)specs, options->inject,
                                         DISCOVERY_SHARE * seconds, &choice, &error))
        return ht_complain(&error);
    job.timeout = MAX(start + CHECK_SHARE * seconds - ht_now(), 0.01);
    check_devices(choice.devices, &job);
    explain_absence(options->inject, deadline - ht_now());
    if (ht_interruption())
        return 128 + ht_interruption();
    return answer();
}

static const GOptionEntry entries[] = {
    {"expect-gpus", 0, 0, G_OPTION_ARG_INT, &expected_gpus, "Fail if there are fewer GPUs than this", "N"},
    {0},
};

static const ht_command health_command = {
    .name = "health",
    .summary = "Check every GPU within 5 s, and print a verdict of one line",
    .shared = HT_OPTIONS_DEVICE | HT_OPTIONS_SEED | HT_OPTIONS_TIMEOUT | HT_OPTIONS_INJECT,
    .entries = entries,
    .run = health,
};
HT_COMMAND(health_command)
