/* Multiplies one device's report into a cluster's, with scattered times and one failure in 10,000 results. */
#include <glib.h>
#include <jansson.h>
#include <stdio.h>

static json_t *result_on(const json_t *model, const char *device, GRand *random)
{
    json_t *result = json_copy((json_t *)model);
    double seconds =
        json_number_value(json_object_get(model, "seconds")) * g_rand_double_range(random, 0.9, 1.1);
    json_object_update_new(result, json_pack("{ss sf}", "device", device, "seconds", seconds));
    if (g_rand_int_range(random, 0, 10000) == 0)
        json_object_update_new(result,
                               json_pack("{ss ss}", "status", "fail", "message", "3 elements differ"));
    return result;
}

static json_t *node_report(json_t *model, unsigned node, unsigned gpus, GRand *random)
{
    json_t *report = json_copy(model), *devices = json_array(), *results = json_array();
    const json_t *model_results = json_object_get(model, "results");
    for (unsigned gpu = 0; gpu < gpus; gpu++) {
        g_autofree char *name = g_strdup_printf("gpu:%u", gpu);
        json_t *device = json_copy(json_array_get(json_object_get(model, "devices"), 0));
        json_object_set_new(device, "name", json_string(name));
        json_array_append_new(devices, device);
        for (size_t i = 0; i < json_array_size(model_results); i++)
            json_array_append_new(results, result_on(json_array_get(model_results, i), name, random));
    }
    json_object_update_new(report, json_pack("{so so so}", "host", json_sprintf("node%u", node), "devices",
                                             devices, "results", results));
    return report;
}

int main(int argc, char **argv)
{
    json_auto_t *model = argc == 5 ? json_load_file(argv[1], 0, NULL) : NULL;
    if (!model) {
        fputs("usage: cluster_reports REPORT NODES GPUS FOLDER\n", stderr);
        return 2;
    }
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (unsigned node = 1; node <= strtoul(argv[2], NULL, 10); node++) {
        json_auto_t *report = node_report(model, node, strtoul(argv[3], NULL, 10), random);
        g_autofree char *path = g_strdup_printf("%s/node%u.json", argv[4], node);
        if (json_dump_file(report, path, JSON_INDENT(1) | JSON_REAL_PRECISION(6)) != 0) {
            perror(path);
            return 1;
        }
    }
    return 0;
}
