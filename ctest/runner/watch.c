#include "ctest/runner/watch.h"

#include "ctest/cli/command.h"
#include "util/emulator_protocol.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127, NANOSECONDS_BETWEEN_LOOKS = 100000000 };

typedef struct watcher {
    int report;
    GString *partial; /* a line that is still being written */
    json_t *findings; /* for ht_finding_fold */
} watcher;

int ht_execute(const char *const *argv, char **environment)
{
    execvpe(*argv, (char **)argv, environment);
    int cause = errno;
    ht_usage_error("cannot run %s: %s", *argv, g_strerror(cause));
    return cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

static void show(const json_t *record)
{
    g_autofree char *text = g_strconcat("hsatest emulator: ", ht_member_text(record, "message"), NULL);
    ht_print_lines(stderr, "", text);
}

static void read_news(watcher *w)
{
    char buffer[1 << 16];
    for (ssize_t size; (size = read(w->report, buffer, sizeof buffer)) > 0;) {
        g_string_append_len(w->partial, buffer, size);
        g_autoptr(json_t) records = ht_records_parse(w->partial->str, w->partial->len);
        const char *last_end = memrchr(w->partial->str, '\n', w->partial->len);
        g_string_erase(w->partial, 0, last_end ? last_end + 1 - w->partial->str : 0);
        for (size_t i = 0; i < json_array_size(records); i++) {
            json_t *record = json_array_get(records, i);
            if (ht_record_is(record, HT_EMU_RECORD_FINDING) ? ht_finding_fold(w->findings, record)
                                                            : !ht_record_is(record, HT_EMU_RECORD_ACTIVITY))
                show(record);
        }
    }
}

static int supervise(watcher *w, pid_t child, const sigset_t *awaited)
{
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        siginfo_t info;
        int number = sigtimedwait(awaited, &info, &(struct timespec){.tv_nsec = NANOSECONDS_BETWEEN_LOOKS});
        /* What the terminal sends reaches the program by itself. */
        if (number > 0 && number != SIGCHLD && info.si_code != SI_KERNEL)
            kill(child, number);
        read_news(w);
    }
    read_news(w);
    return status;
}

static pid_t start(const char *const *argv, char **environment, sigset_t *awaited)
{
    static const int numbers[] = {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2};
    sigset_t original;
    sigemptyset(awaited);
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        sigaddset(awaited, numbers[i]);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, awaited, &original);
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        sigprocmask(SIG_SETMASK, &original, NULL);
        _exit(ht_execute(argv, environment));
    }
    return child;
}

json_t *ht_watch(const char *const *argv, ht_emulation emulation, int *status, ht_error *error)
{
    /* Named through this process, so that it serves the program's own children, whatever they close. */
    int report = memfd_create("hsatest-report", MFD_CLOEXEC);
    g_autofree char *path = ht_descriptor_path(report);
    if (access(path, W_OK) != 0) {
        ht_error_set(error, HT_ERROR_SYSTEM, "cannot make a file for the emulator's report: %s",
                     g_strerror(errno));
        return NULL;
    }
    emulation.report = path;
    g_auto(GStrv) environment = ht_child_environment(&emulation, error);
    if (!environment)
        return NULL;
    sigset_t awaited;
    pid_t child = start(argv, environment, &awaited);
    if (child < 0) {
        ht_error_set(error, HT_ERROR_SYSTEM, "cannot start a process: %s", g_strerror(errno));
        return NULL;
    }
    g_autoptr(GString) partial = g_string_new(NULL);
    g_autoptr(json_t) findings = json_object();
    *status = supervise(&(watcher){report, partial, findings}, child, &awaited);
    close(report);
    return ht_findings_list(findings);
}
