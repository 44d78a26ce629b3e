/* Lists devices from a child process, so that a runtime which crashes or hangs takes nothing with it. */
#include "ctest/cli/command.h"
#include "ctest/devices/choice.h"
#include "ctest/report/result.h"
#include "ctest/runner/channel.h"
#include "ctest/runner/environment.h"
#include "ctest/runner/process.h"
#include "ctest/runner/records.h"
#include "util/emulator_protocol.h"

#include <unistd.h>

const ht_device_ops *ht_device_ops_for(ht_device_kind kind, ht_error *error)
{
    if (kind != HT_DEVICE_OPENCL)
        return &ht_hsa_device;
#ifdef HSATEST_HAVE_OPENCL
    (void)error;
    return &ht_opencl_device;
#else
    ht_error_set(error, HT_ERROR_DEVICE, "this hsatest was built without OpenCL");
    ht_error_hint(error, "install ocl-icd-opencl-dev and build it again");
    return NULL;
#endif
}

json_t *ht_device_info_json(const ht_device_info *info)
{
    return json_pack("{so so so so so si si sI sb}", "product", ht_json_text(info->product), "target",
                     ht_json_text(info->target), "runtime", ht_json_text(info->runtime), "uuid",
                     ht_json_text(info->uuid), "pci_address", ht_json_text(info->pci_address), "wave_size",
                     info->wave_size, "compute_units", info->compute_units, "memory_bytes",
                     (json_int_t)info->memory_size, "emulated", info->emulated);
}

static ht_device_info info_from_json(const json_t *object)
{
    ht_device_info info = {
        .wave_size = json_integer_value(json_object_get(object, "wave_size")),
        .compute_units = json_integer_value(json_object_get(object, "compute_units")),
        .memory_size = json_integer_value(json_object_get(object, "memory_bytes")),
        .emulated = json_is_true(json_object_get(object, "emulated")),
    };
    g_strlcpy(info.product, ht_member_text(object, "product"), sizeof info.product);
    g_strlcpy(info.target, ht_member_text(object, "target"), sizeof info.target);
    g_strlcpy(info.runtime, ht_member_text(object, "runtime"), sizeof info.runtime);
    g_strlcpy(info.uuid, ht_member_text(object, "uuid"), sizeof info.uuid);
    g_strlcpy(info.pci_address, ht_member_text(object, "pci_address"), sizeof info.pci_address);
    return info;
}

static int kind_to_probe = -1;

static int probe_process(const ht_options *options G_GNUC_UNUSED)
{
    if (kind_to_probe < 0)
        return ht_usage_error(HT_PROBE_COMMAND " is for hsatest's own use");
    ht_error error;
    GArray *infos = g_array_new(FALSE, TRUE, sizeof(ht_device_info));
    const ht_device_ops *ops = ht_device_ops_for(kind_to_probe, &error);
    json_t *devices = ops && ops->list(infos, &error) ? json_array() : NULL;
    for (unsigned i = 0; devices && i < infos->len; i++)
        json_array_append_new(devices, ht_device_info_json(&g_array_index(infos, ht_device_info, i)));
    ht_channel_send(HT_RECORD_DEVICES, devices ? json_pack("{so}", "devices", devices)
                                               : json_pack("{so so}", "message", ht_json_text(error.message),
                                                           "hint", ht_json_text(error.hint)));
    _exit(0);
}

static const ht_command probe_command = {
    .name = HT_PROBE_COMMAND,
    .entries = (const GOptionEntry[]){{"kind", 0, 0, G_OPTION_ARG_INT, &kind_to_probe, NULL, NULL}, {0}},
    .run = probe_process,
};
HT_COMMAND(probe_command)

static bool explain_silence(const ht_process *process, double seconds, ht_error *error)
{
    if (process->timed_out)
        return ht_error_set(error, HT_ERROR_DEVICE, "the runtime listed no device within %g s", seconds);
    g_autofree char *ending = ht_process_ending(process);
    const char *output = g_strchomp(process->streams[HT_STREAM_OUTPUT]->str),
               *last_line = strrchr(output, '\n');
    return ht_error_set(error, HT_ERROR_DEVICE, "the process that lists devices %s%s%s", ending,
                        *output ? ": " : "", last_line ? last_line + 1 : output);
}

static bool read_answer(const ht_process *process, double seconds, GArray *infos, ht_error *error)
{
    g_autoptr(json_t) emulator = ht_process_records(process, HT_STREAM_EMULATOR);
    const json_t *unknown = ht_records_find(emulator, HT_EMU_RECORD_UNKNOWN_TARGET);
    if (unknown)
        return ht_error_set(error, HT_ERROR_DEVICE, "%s", ht_member_text(unknown, "message"));

    g_autoptr(json_t) records = ht_process_records(process, HT_STREAM_CHANNEL);
    const json_t *answer = ht_records_find(records, HT_RECORD_DEVICES);
    if (!answer)
        return explain_silence(process, seconds, error);
    const json_t *devices = json_object_get(answer, "devices");
    if (json_array_size(devices) == 0) {
        ht_error_set(error, HT_ERROR_DEVICE, "%s", ht_member_text(answer, "message"));
        return ht_error_hint(error, "%s", ht_member_text(answer, "hint"));
    }
    for (size_t i = 0; i < json_array_size(devices); i++) {
        ht_device_info info = info_from_json(json_array_get(devices, i));
        g_array_append_val(infos, info);
    }
    return true;
}

bool ht_devices_probe(ht_device_kind kind, const char *machine, const char *inject, double seconds,
                      GArray *infos, ht_error *error)
{
    ht_emulation emulation = {
        .machine = machine, .inject = inject, .report = HT_EMULATOR_PATH, .spare_harness = true};
    g_auto(GStrv) environment = ht_child_environment(kind == HT_DEVICE_EMULATOR ? &emulation : NULL, error);
    if (!environment)
        return false;
    g_autofree char *option = g_strdup_printf("--kind=%d", kind);
    g_autoptr(ht_process) process =
        ht_process_start((const char *const[]){HT_PROBE_COMMAND, option, NULL}, environment, seconds, error);
    if (!process)
        return false;
    if (ht_process_wait(&process, 1) < 0)
        return ht_error_set(error, HT_ERROR_SYSTEM, "interrupted while looking for devices");
    return read_answer(process, seconds, infos, error);
}
