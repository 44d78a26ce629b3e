#include "ctest/doctor/absence.h"

#include "ctest/cli/command.h"
#include "ctest/doctor/diagnose.h"
#include "ctest/report/result.h"
#include "ctest/runner/channel.h"
#include "ctest/runner/environment.h"
#include "ctest/runner/process.h"

#define ABSENCE_COMMAND "absence-process"
#define CAUSE_RECORD "cause"

static int absence_process(const ht_options *options G_GNUC_UNUSED)
{
    g_autoptr(ht_system) system = ht_system_survey();
    ht_system_try_files(system);
    g_autofree char *cause = ht_diagnose_absence(system);
    if (cause)
        ht_channel_send(CAUSE_RECORD, json_pack("{so}", "message", ht_json_text(cause)));
    return HT_EXIT_PASSED;
}

static const ht_command absence_command = {.name = ABSENCE_COMMAND, .run = absence_process};
HT_COMMAND(absence_command)

char *ht_explain_absence(const ht_device_ref *device, const char *inject, double seconds)
{
    ht_error error;
    ht_emulation emulation = {.machine = device->machine, .inject = inject, .report = HT_EMULATOR_PATH};
    g_auto(GStrv) environment =
        ht_child_environment(device->kind == HT_DEVICE_EMULATOR ? &emulation : NULL, &error);
    if (!environment)
        return NULL;
    g_autoptr(ht_process) process =
        ht_process_start((const char *const[]){ABSENCE_COMMAND, NULL}, environment, seconds, &error);
    if (!process || ht_process_wait(&process, 1) < 0)
        return NULL;
    g_autoptr(json_t) records = ht_process_records(process, HT_STREAM_CHANNEL);
    const json_t *answer = ht_records_find(records, CAUSE_RECORD);
    return answer ? g_strdup(ht_member_text(answer, "message")) : NULL;
}
