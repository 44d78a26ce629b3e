#include "ctest/doctor/probe.h"

#include "ctest/kernels/program.h"

#include <hsatest/hsa.h>

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static void forget_user_choices(void)
{
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        if (g_str_has_prefix(*name, HT_OVERRIDE_VARIABLE) || g_str_equal(*name, HT_VISIBILITY_VARIABLE))
            g_unsetenv(*name);
}

static bool find_code(const char *target, ht_error *error)
{
    g_autoptr(ht_program) program = ht_program_find(NULL, "bench/copy.cl", "bench_copy", error);
    g_autoptr(GBytes) bytes = program ? ht_program_code(program, target, NULL, NULL, error) : NULL;
    ht_code *code =
        bytes ? ht_code_parse(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error) : NULL;
    bool found = code && ht_code_select(code, target, error);
    ht_code_free(code);
    return found;
}

static void look(ht_runtime_view *view, bool plain)
{
    if (plain)
        forget_user_choices();
    ht_runtime *runtime = ht_runtime_open(&view->error);
    if (!runtime)
        return;
    view->count = MIN(ht_runtime_agent_count(runtime, HSA_DEVICE_TYPE_GPU), G_N_ELEMENTS(view->agents));
    for (unsigned i = 0; i < view->count; i++) {
        const ht_agent_info *info =
            ht_agent_describe(ht_runtime_agent(runtime, HSA_DEVICE_TYPE_GPU, i, NULL));
        ht_agent_view *agent = &view->agents[i];
        g_strlcpy(agent->target, info->target, sizeof agent->target);
        g_strlcpy(agent->product, info->product, sizeof agent->product);
        g_strlcpy(agent->address, info->pci_address, sizeof agent->address);
        agent->has_code = plain || find_code(info->target, &agent->code_error);
    }
    view->started = true;
}

/* The child holds the pipe's other end until it is gone. One that is stuck is not waited for. */
static void await(pid_t child, int pipe_end, double seconds, ht_runtime_view *view)
{
    int status;
    if (poll(&(struct pollfd){pipe_end, POLLIN, 0}, 1, (int)MIN(seconds * 1000, G_MAXINT)) <= 0) {
        kill(child, SIGKILL);
        ht_error_set(&view->error, HT_ERROR_TIMEOUT, "it gives no answer in %g s", seconds);
    } else if (waitpid(child, &status, 0) == child && WIFSIGNALED(status)) {
        ht_error_set(&view->error, HT_ERROR_DEVICE, "it crashes (%s)", g_strsignal(WTERMSIG(status)));
    } else if (!view->started && !*view->error.message) {
        ht_error_set(&view->error, HT_ERROR_DEVICE, "it ends the process");
    }
}

ht_runtime_view *ht_runtime_probe(bool plain, double seconds)
{
    ht_runtime_view *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int ends[2];
    pid_t child;
    if (shared == MAP_FAILED || pipe2(ends, O_CLOEXEC) != 0 || (child = fork()) < 0) {
        ht_runtime_view *view = g_new0(ht_runtime_view, 1);
        ht_error_set(&view->error, HT_ERROR_SYSTEM, "no process can be started: %s", g_strerror(errno));
        return view;
    }
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        /* What the runtime prints in the user's own environment is enough. */
        if (plain)
            dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
        look(shared, plain);
        _exit(0);
    }
    close(ends[1]);
    await(child, ends[0], seconds, shared);
    close(ends[0]);
    ht_runtime_view *view = g_memdup2(shared, sizeof *shared);
    munmap(shared, sizeof *shared);
    view->count *= view->started;
    return view;
}
