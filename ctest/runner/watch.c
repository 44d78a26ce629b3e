#include "ctest/runner/watch.h"

#include "ctest/model/complaint.h"
#include "ctest/model/location.h"
#include "ctest/model/remarks.h"
#include "util/emulator_protocol.h"
#include "util/text.h"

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
    ht_check_log *log;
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

static bool is_news(const json_t *record)
{
    static const char *const logged[] = {HT_EMU_RECORD_FINDING, HT_EMU_RECORD_UNDECIDED,
                                         HT_EMU_RECORD_CHECKED, HT_EMU_RECORD_ACTIVITY, NULL};
    return !g_strv_contains(logged, ht_member_text(record, "type"));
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
            if (ht_check_log_add(w->log, record) || is_news(record))
                show(record);
        }
    }
}

static int supervise(watcher *w, pid_t child, const sigset_t *awaited)
{
    int status = 0;
    for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) != child && ended >= 0;) {
        if (ended)
            continue;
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

static bool is_translator(const char *pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%s/comm", pid), *name = NULL;
    return g_file_get_contents(path, &name, NULL, NULL) && strcmp(name, HT_EMU_TRANSLATOR_TASK "\n") == 0;
}

/* Those that the program leaves behind become ours, and so does a translator that is still at work. */
static bool has_children(void)
{
    while (waitpid(-1, NULL, WNOHANG) > 0)
        continue;
    g_autofree char *path = g_strdup_printf("/proc/self/task/%d/children", getpid()), *list = NULL;
    g_auto(GStrv) children = g_strsplit(g_file_get_contents(path, &list, NULL, NULL) ? list : "", " ", 0);
    for (char **child = children; *child; child++)
        if (**child && !is_translator(*child))
            return true;
    return false;
}

bool ht_watch(const char *const *argv, const char *machine, const ht_settings *settings, ht_check_log *log,
              int *status, ht_error *error)
{
    /* Named through this process, so that it serves the program's own children, whatever they close. */
    int report = memfd_create("hsatest-report", MFD_CLOEXEC);
    g_autofree char *path = ht_descriptor_path(report);
    if (access(path, W_OK) != 0) {
        ht_error_set(error, HT_ERROR_SYSTEM, "cannot make a file for the emulator's report: %s",
                     g_strerror(errno));
        return false;
    }
    g_auto(GStrv) environment = ht_program_environment(machine, settings, path, error);
    if (!environment)
        return false;
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    sigset_t awaited;
    pid_t child = start(argv, environment, &awaited);
    if (child < 0) {
        ht_error_set(error, HT_ERROR_SYSTEM, "cannot start a process: %s", g_strerror(errno));
        return false;
    }
    g_autoptr(GString) partial = g_string_new(NULL);
    *status = supervise(&(watcher){report, partial, log}, child, &awaited);
    if (settings->check && has_children())
        ht_remark("%s left processes running, and what they do from now on is not counted", *argv);
    close(report);
    return true;
}
