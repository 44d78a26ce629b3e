/* The diagnoses that only a real kernel could bring about: device cgroups, and a file's owning group. */
#include "ctest/doctor/diagnose.h"
#include "tests/self/support/support.h"

#include <errno.h>
#include <grp.h>

static const char *diagnose_with(const ht_runtime_view *view, ht_device_file kfd, unsigned withheld_gpus)
{
    g_autoptr(GArray) none = g_array_new(FALSE, FALSE, sizeof(ht_pci_gpu));
    ht_system system = {
        .driver = "6.10.5", .kfd = kfd, .pci_gpus = none, .gpus = none, .withheld_gpus = withheld_gpus};
    g_autoptr(GArray) found = ht_diagnose(&system, view, view);
    ck_assert_uint_eq(found->len, 1);
    const ht_diagnosis *only = &g_array_index(found, ht_diagnosis, 0);
    return text("%s | %s", only->cause, only->fix);
}

static const char *diagnose(ht_device_file kfd, unsigned withheld_gpus)
{
    static const ht_runtime_view failed = {.error.message = "out of resources"};
    return diagnose_with(&failed, kfd, withheld_gpus);
}

TEST(a_denial_names_the_owning_group)
{
    const struct group *video = getgrnam("video");
    ck_assert(video);
    long number = video->gr_gid;
    const char *verdict = diagnose((ht_device_file){"/dev/kfd", EACCES, number}, 0);
    assert_contains(verdict, "belongs to group video | run 'sudo usermod -aG video ");
    assert_contains(verdict, text("--group-add %ld", number));
}

TEST(a_group_that_has_no_name_here_is_given_by_number)
{
    assert_contains(diagnose((ht_device_file){"/dev/kfd", EACCES, 1234567}, 0), "belongs to group 1234567");
}

TEST(nobody_is_told_to_join_the_root_group)
{
    const char *verdict = diagnose((ht_device_file){"/dev/kfd", EACCES, 0}, 0);
    assert_contains(verdict, "udev rule");
    assert_lacks(verdict, "usermod");
}

TEST(a_device_cgroup_is_told_from_a_permission)
{
    assert_contains(diagnose((ht_device_file){"/dev/kfd", EPERM, 0}, 0),
                    "a device cgroup forbids opening /dev/kfd");
    assert_contains(diagnose((ht_device_file){"/dev/kfd", 0, 0}, 8), "withholds all 8 GPUs");
}

TEST(a_driver_with_no_gpu_is_a_problem)
{
    static const ht_runtime_view empty = {.started = true};
    assert_contains(diagnose_with(&empty, (ht_device_file){"/dev/kfd", 0, 0}, 0),
                    "is loaded, but has no GPU");
}

TEST(other_errors_are_passed_on)
{
    assert_contains(diagnose((ht_device_file){"/dev/kfd", ENOMEM, 0}, 0),
                    "opening /dev/kfd fails: Cannot allocate");
    assert_contains(diagnose((ht_device_file){"/dev/kfd", 0, 0}, 0), "does not start: out of resources");
}
