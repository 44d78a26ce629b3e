/* The part of `hsatest bench` that runs in a case's process. docs/benchmarks.md lists its members. */
#include <hsatest/bench.h>

#include "ctest/bench/yardstick.h"
#include "ctest/case/services.h"
#include "ctest/report/result.h"
#include "ctest/runner/job.h"

/* The rows of ht_measure, which are kept back until the case has passed. */
static json_t *measurements;

/* However many measurements follow, they end before the case's deadline. */
static double budget_for(ht_case *t, const json_t *request)
{
    return MIN(json_number_value(json_object_get(request, "budget")), ht_time_left(t) / 8);
}

static json_t *describe(const ht_figures *figures, uint64_t bytes, uint64_t items, const char *unit)
{
    json_t *row = json_pack("{sf sf sf si sb}", "median_seconds", figures->median, "spread_seconds",
                            figures->spread, "least_seconds", figures->least, "samples",
                            (int)figures->samples, "steady", figures->steady);
    if (figures->device_median > 0)
        json_object_set_new(row, "device_seconds", json_real(figures->device_median));
    if (bytes)
        json_object_update_new(row, json_pack("{sI so*}", "bytes", (json_int_t)bytes, "bytes_per_second",
                                              json_real((double)bytes / figures->median)));
    if (items)
        json_object_update_new(row, json_pack("{sI so so*}", "items", (json_int_t)items, "unit",
                                              ht_json_text(unit ? unit : "items"), "items_per_second",
                                              json_real((double)items / figures->median)));
    return row;
}

typedef struct {
    ht_case *t;
    const ht_measurement *measurement;
} own_work;

static ht_timing run_own_work(void *context)
{
    const own_work *work = context;
    double start = ht_now();
    work->measurement->run(work->t, work->measurement->context);
    return (ht_timing){.seconds = ht_now() - start};
}

void ht_measure(ht_case *t, const ht_measurement *measurement)
{
    if (!measurement->run || !measurement->label)
        ht_invalid(t, "ht_measure needs a label and a function to run");
    measurement->run(t, measurement->context);
    const json_t *request = ht_case_bench_request(t);
    if (!request)
        return;
    ht_figures figures = ht_sample(run_own_work, &(own_work){t, measurement}, budget_for(t, request));
    json_t *row = describe(&figures, measurement->bytes, measurement->items, measurement->unit);
    json_object_set_new(row, "label", ht_json_text(measurement->label));
    if (!measurements)
        measurements = json_array();
    json_array_append_new(measurements, row);
}

static ht_timing rerun(void *context)
{
    return ht_case_rerun(context);
}

/* Each copy is set against the case by the best clock that both have, and the faster copy counts. */
static void add_copy_share(json_t *members, const ht_figures *own, uint64_t bytes, const ht_yardstick *copy)
{
    bool on_device = own->device_median > 0 && copy->kernel.device_median > 0;
    double by_kernel =
        on_device ? copy->kernel.device_median / own->device_median : copy->kernel.median / own->median;
    double share = MIN(by_kernel, copy->runtime.median / own->median) * (double)bytes / (double)copy->bytes;
    double fastest = MIN(copy->kernel.median, copy->runtime.median);
    json_object_set_new(members, "copy_bytes_per_second", json_real((double)copy->bytes / fastest));
    json_object_set_new(members, "copy_share", json_real(share));
}

static void measure_launches(ht_case *t, const json_t *request, const ht_workload *work, json_t *members)
{
    ht_figures figures = ht_sample(rerun, t, budget_for(t, request));
    const char *unit = work->dimensions == 2 ? "pixels" : "elements";
    json_object_update_new(members, describe(&figures, work->bytes, work->elements, unit));

    json_t *workgroup = json_array();
    for (unsigned i = 0; i < work->dimensions; i++)
        json_array_append_new(workgroup, json_integer(work->workgroup[i]));
    json_object_set_new(members, "workgroup", workgroup);
    json_object_set_new(members, "tunable", json_boolean(work->tunable));

    ht_yardstick copy;
    if (work->bytes && ht_yardstick_measure(t, work->bytes, budget_for(t, request) / 2, &copy))
        add_copy_share(members, &figures, work->bytes, &copy);
}

static void measure(ht_case *t, const json_t *request, json_t *members)
{
    ht_workload work = ht_case_workload(t);
    if (measurements) {
        json_object_update(members, json_array_get(measurements, 0));
        json_object_set(members, "measurements", measurements);
    } else if (work.launches) {
        measure_launches(t, request, &work, members);
    }
}

__attribute__((constructor)) static void register_measurer(void)
{
    ht_case_set_measurer(measure);
}
