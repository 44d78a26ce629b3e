#include "tests/self/cluster/cluster.h"

#include <netinet/in.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { DAEMON_COUNT = 4, PATIENCE_SECONDS = 180 };

static GPid daemons[DAEMON_COUNT];
static unsigned daemon_count;

static const char *logs(void)
{
    return RUN("tail", "-n", "8", "munged.log", "slurmctld.log", "n1.log", "n2.log").all;
}

void await(bool (*condition)(void), const char *what)
{
    gint64 deadline = g_get_monotonic_time() + (gint64)PATIENCE_SECONDS * G_USEC_PER_SEC;
    while (!condition()) {
        for (unsigned i = 0; i < daemon_count; i++)
            ck_assert_msg(waitpid(daemons[i], NULL, WNOHANG) == 0, "a daemon ended:\n%.3000s", logs());
        ck_assert_msg(g_get_monotonic_time() < deadline, "waited in vain for %s:\n%.3000s", what, logs());
        g_usleep(G_USEC_PER_SEC / 5);
    }
}

static void end_with_parent(void *unused G_GNUC_UNUSED)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

static void start_daemon(const char *const *argv)
{
    GError *error = NULL;
    GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL |
                        G_SPAWN_STDERR_TO_DEV_NULL;
    if (!g_spawn_async(NULL, (char **)argv, NULL, flags, end_with_parent, NULL, &daemons[daemon_count++],
                       &error))
        ck_abort_msg("%s", error->message);
}
#define START_DAEMON(...) start_daemon((const char *const[]){__VA_ARGS__, NULL})

/* The sockets stay bound, though they never listen, so that nobody else is given the ports. */
static unsigned reserve_port(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int reservation = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    ck_assert(setsockopt(reservation, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
              bind(reservation, (struct sockaddr *)&address, size) == 0 &&
              getsockname(reservation, (struct sockaddr *)&address, &size) == 0);
    return ntohs(address.sin_port);
}

static void configure(const char *here, const char *health_check)
{
    g_autoptr(GString) conf = g_string_new(NULL);
    g_string_printf(
        conf,
        "ClusterName=hsatest\nSlurmctldHost=localhost(127.0.0.1)\nSlurmctldPort=%u\n"
        "SlurmUser=@USER@\nSlurmdUser=@USER@\nAuthInfo=socket=@HERE@/munge.socket\n"
        "CommunicationParameters=NoCtldInAddrAny,NoInAddrAny\nMessageTimeout=60\n"
        "ProctrackType=proctrack/linuxproc\nTaskPlugin=task/none\nMpiDefault=none\nMailProg=/bin/true\n"
        "StateSaveLocation=@HERE@/state\nSlurmdSpoolDir=@HERE@/spool-%%n\n"
        "SlurmctldPidFile=@HERE@/slurmctld.pid\nSlurmdPidFile=@HERE@/%%n.pid\n"
        "SlurmctldLogFile=@HERE@/slurmctld.log\nSlurmdLogFile=@HERE@/%%n.log\n"
        "SelectType=select/cons_tres\nSelectTypeParameters=CR_CPU\nGresTypes=gpu\n"
        "SlurmdParameters=config_overrides\nSchedulerParameters=batch_sched_delay=0,sched_interval=1\n"
        "HealthCheckProgram=%s\nHealthCheckInterval=3\nHealthCheckNodeState=IDLE\n",
        reserve_port(), health_check);
    for (unsigned node = 1; node <= 2; node++)
        g_string_append_printf(
            conf, "NodeName=n%u NodeHostname=localhost NodeAddr=127.0.0.1 Port=%u CPUs=2 Gres=gpu:2\n", node,
            reserve_port());
    g_string_append(conf, "PartitionName=all Nodes=n1,n2 Default=YES\nPartitionName=first Nodes=n1\n");
    g_string_replace(conf, "@USER@", g_get_user_name(), 0);
    g_string_replace(conf, "@HERE@", here, 0);
    write_file("slurm.conf", conf->str);

    /* Slurm hands out only real device files. */
    ck_assert(symlink("/dev/null", "gpu0") == 0 && symlink("/dev/zero", "gpu1") == 0);
    write_file("gres.conf", text("Name=gpu File=%s/gpu[0-1] Flags=amd_gpu_env\n", here));
}

static void forget_other_clusters(void)
{
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        if (g_regex_match_simple("^(SLURM|SALLOC_|SBATCH_|SRUN_|SINFO_|SQUEUE_|SCONTROL_|ROCR_VISIBLE)",
                                 *name, 0, 0))
            g_unsetenv(*name);
}

static bool munge_is_up(void)
{
    return g_file_test("munge.socket", G_FILE_TEST_EXISTS);
}

static bool nodes_are_idle(void)
{
    return g_str_equal(RUN("sinfo", "--noheader", "--partition=all", "--Node", "--format=%N %T").out,
                       "n1 idle\nn2 idle\n");
}

void cluster_start(const char *health_check)
{
    g_autofree char *here = g_get_current_dir();
    forget_other_clusters();
    configure(here, health_check);
    g_setenv("SLURM_CONF", text("%s/slurm.conf", here), TRUE);
    g_setenv("PATH", text("%s:/usr/sbin", g_getenv("PATH")), TRUE);
    /* LD_PRELOAD cannot hold the space that the build folder may have. */
    ck_assert_int_eq(symlink(HOST_NAME_LIBRARY, "host_name.so"), 0);
    g_setenv("LD_PRELOAD", text("%s/host_name.so", here), TRUE);

    assert_status(RUN("mungekey", "--create", "--keyfile=munge.key"), 0);
    START_DAEMON("munged", "--foreground", "--force", text("--key-file=%s/munge.key", here),
                 text("--socket=%s/munge.socket", here), text("--pid-file=%s/munged.pid", here),
                 text("--log-file=%s/munged.log", here), text("--seed-file=%s/munged.seed", here),
                 "--origin=127.0.0.1");
    await(munge_is_up, "munged");
    START_DAEMON("slurmctld", "-D");
    START_DAEMON("slurmd", "-D", "-N", "n1");
    START_DAEMON("slurmd", "-D", "-N", "n2");
    await(nodes_are_idle, "idle nodes");
}

void cluster_stop(void)
{
    while (daemon_count) {
        kill(daemons[--daemon_count], SIGTERM);
        waitpid(daemons[daemon_count], NULL, 0);
    }
}
