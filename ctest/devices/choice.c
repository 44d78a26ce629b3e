#include "ctest/devices/choice.h"

#include "ctest/devices/system.h"
#include "util/emulator_protocol.h"
#include "util/fault_catalog.h"

enum { EVERY = -1 };

typedef struct spec {
    ht_device_kind kind;
    char machine[160];
    unsigned gpu_count; /* of the machine */
    int index;          /* or EVERY */
    const char *part;   /* of an OpenCL device's name, or NULL */
    bool fell_back;
} spec;

static bool parse_index(const char *text, int *index)
{
    guint64 value;
    if (!g_ascii_string_to_unsigned(text, 10, 0, INT32_MAX, &value, NULL))
        return false;
    *index = (int)value;
    return true;
}

static bool refuse(const char *text, ht_error *error)
{
    ht_error_set(error, HT_ERROR_INPUT, "unknown device '%s'", text);
    return ht_error_hint(error, "choose auto, gpu, gpu:N, emu, emu:TARGET[+TARGET], cl, cl:N or cl:NAME");
}

static bool parse_machine(const char *text, const char *rest, spec *parsed, ht_error *error)
{
    g_autofree char *machine = g_ascii_strdown(rest ? rest : HT_EMU_DEFAULT_TARGET, -1);
    char *colon = strchr(machine, ':');
    if (colon && !parse_index(colon + 1, &parsed->index))
        return refuse(text, error);
    if (colon)
        *colon = '\0';
    parsed->kind = HT_DEVICE_EMULATOR;
    parsed->gpu_count = ht_machine_check(machine, error);
    g_strlcpy(parsed->machine, machine, sizeof parsed->machine);
    return parsed->gpu_count;
}

static bool parse_spec(const char *text, spec *parsed, ht_error *error)
{
    *parsed = (spec){.kind = HT_DEVICE_GPU, .index = EVERY};
    const char *colon = strchr(text, ':'), *rest = colon ? colon + 1 : NULL;
    g_autofree char *kind = g_ascii_strdown(text, colon ? colon - text : -1);
    if (rest && !*rest)
        return refuse(text, error);
    if (g_str_equal(kind, "auto") && !rest) {
        g_autoptr(ht_system) system = ht_system_survey();
        parsed->fell_back = !ht_system_has_amd_gpu(system);
        return !parsed->fell_back || parse_machine(text, NULL, parsed, error);
    }
    if (g_str_equal(kind, "emu"))
        return parse_machine(text, rest, parsed, error);
    if (g_str_equal(kind, "cl")) {
        *parsed = (spec){.kind = HT_DEVICE_OPENCL};
        parsed->part = rest && !parse_index(rest, &parsed->index) ? rest : NULL;
        return true;
    }
    return (g_str_equal(kind, "gpu") && (!rest || parse_index(rest, &parsed->index))) || refuse(text, error);
}

/* CTest's resource groups give a test its GPU as "id:N,slots:1". */
static bool narrow_to_assigned_gpu(spec *wanted, ht_error *error)
{
    const char *assigned = g_getenv("CTEST_RESOURCE_GROUP_0_GPUS");
    if (!assigned || wanted->index != EVERY || (wanted->kind != HT_DEVICE_GPU && wanted->gpu_count < 2))
        return true;
    g_autofree char *id = g_strndup(assigned, strcspn(assigned, ","));
    return (g_str_has_prefix(id, "id:") && parse_index(id + strlen("id:"), &wanted->index)) ||
           ht_error_set(error, HT_ERROR_INPUT,
                        "CTest assigned the GPU '%s', but an id must be the N of gpu:N", id);
}

static void name_device(const spec *wanted, int index, ht_device_ref *device)
{
    static const char *const kinds[] = {
        [HT_DEVICE_GPU] = "gpu", [HT_DEVICE_EMULATOR] = "emu:", [HT_DEVICE_OPENCL] = "cl"};
    g_autoptr(GString) name = g_string_new(kinds[wanted->kind]);
    g_string_append(name, wanted->machine);
    if (index != EVERY && (wanted->gpu_count != 1 || index > 0))
        g_string_append_printf(name, ":%d", index);
    else if (wanted->part)
        g_string_append_printf(name, ":%s", wanted->part);
    g_strlcpy(device->name, name->str, sizeof device->name);
}

/* With `info` NULL, the device is missing for the reason in `problem`. */
static void add_device(ht_device_choice *choice, const spec *wanted, int index, const ht_device_info *info,
                       const ht_error *problem)
{
    ht_device_ref device = {.kind = wanted->kind, .index = MAX(index, 0), .missing = !info};
    name_device(wanted, index, &device);
    g_strlcpy(device.machine, wanted->machine, sizeof device.machine);
    if (info)
        device.info = *info;
    else
        device.problem = *problem;
    device.info.emulated |= wanted->kind == HT_DEVICE_EMULATOR;
    for (unsigned i = 0; i < choice->devices->len; i++)
        if (g_str_equal(((ht_device_ref *)choice->devices->pdata[i])->name, device.name))
            return;
    g_ptr_array_add(choice->devices, g_memdup2(&device, sizeof device));
}

static int find_part(const GArray *infos, const char *part)
{
    for (unsigned i = 0; i < infos->len; i++) {
        const ht_device_info *info = &g_array_index(infos, ht_device_info, i);
        if (strcasestr(info->product, part) || strcasestr(info->runtime, part))
            return (int)i;
    }
    return EVERY;
}

static void add_found(ht_device_choice *choice, const spec *wanted, const GArray *infos)
{
    ht_error problem;
    int only = wanted->part ? find_part(infos, wanted->part) : wanted->index;
    if ((wanted->part && only == EVERY) || only >= (int)infos->len) {
        if (wanted->part)
            ht_error_set(&problem, HT_ERROR_DEVICE, "no OpenCL device has '%s' in its name", wanted->part);
        else
            ht_error_set(&problem, HT_ERROR_DEVICE, "there is no device %d: the last is number %u", only,
                         infos->len - 1);
        ht_error_hint(&problem, "'hsatest devices' lists them");
        add_device(choice, wanted, only, NULL, &problem);
        return;
    }
    for (int i = 0; i < (int)infos->len; i++)
        if (only == EVERY || only == i)
            add_device(choice, wanted, i, &g_array_index(infos, ht_device_info, i), NULL);

    /* Unless somebody hides GPUs, a lost one must not go unnoticed. Which it is, the runtime does not say. */
    ht_error_set(&problem, HT_ERROR_DEVICE, "the runtime finds only %u of the machine's %u GPUs", infos->len,
                 wanted->gpu_count);
    if (only == EVERY && infos->len < wanted->gpu_count && !g_getenv("ROCR_VISIBLE_DEVICES"))
        add_device(choice, wanted, EVERY, NULL, &problem);
}

/* The runtime's own word for every such trouble is "out of resources". */
static void explain_missing_gpu(ht_error *problem)
{
    g_autoptr(ht_system) system = ht_system_survey();
    if (!ht_system_has_amd_gpu(system))
        ht_error_set(problem, HT_ERROR_DEVICE, "this machine shows no sign of an AMD GPU");
    ht_error_hint(problem, "'hsatest doctor' says more");
}

static void add_devices(ht_device_choice *choice, const spec *wanted, const char *inject, double seconds)
{
    ht_error problem;
    g_autoptr(GArray) infos = g_array_new(FALSE, TRUE, sizeof(ht_device_info));
    choice->fell_back |= wanted->fell_back;
    if (ht_devices_probe(wanted->kind, wanted->machine, inject, seconds, infos, &problem)) {
        add_found(choice, wanted, infos);
        return;
    }
    if (wanted->kind == HT_DEVICE_GPU)
        explain_missing_gpu(&problem);
    else if (wanted->kind == HT_DEVICE_EMULATOR && !*problem.hint && g_getenv("ROCR_VISIBLE_DEVICES"))
        ht_error_hint(&problem, "ROCR_VISIBLE_DEVICES hides emulated GPUs too");
    add_device(choice, wanted, wanted->part ? EVERY : wanted->index, NULL, &problem);
}

bool ht_devices_choose(const char *const *specs, const char *inject, double seconds, ht_device_choice *choice,
                       ht_error *error)
{
    static const char *const automatic[] = {"auto", NULL};
    specs = *specs ? specs : automatic;
    size_t count = g_strv_length((char **)specs);
    g_autofree spec *wanted = g_new(spec, count);
    for (size_t i = 0; i < count; i++) {
        if (!parse_spec(specs[i], &wanted[i], error) || !narrow_to_assigned_gpu(&wanted[i], error))
            return false;
        if (inject && wanted[i].kind == HT_DEVICE_EMULATOR &&
            !ht_fault_parse(inject, wanted[i].gpu_count, &(ht_fault_plan){0}, error))
            return false;
    }
    *choice = (ht_device_choice){.devices = g_ptr_array_new_with_free_func(g_free)};
    for (size_t i = 0; i < count; i++)
        add_devices(choice, &wanted[i], inject, seconds);
    return true;
}
