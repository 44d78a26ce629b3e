#include "ctest/bench/table.h"

#include "ctest/report/text.h"
#include "ctest/runner/records.h"

/* The name comes last, so that the columns line up whatever its length. */
#define COLUMNS "%9s %7s %9s %11s %7s %20s  %s\n"

void ht_table_heading(const ht_device_ref *device)
{
    g_autofree char *name = ht_printable(device->name), *product = ht_printable(device->info.product);
    printf("\n%s (%s)%s\n", name, product,
           device->info.emulated ? ": emulated, so these times say nothing about a real GPU" : "");
    printf(COLUMNS, "median", "spread", "device", "bandwidth", "of copy", "rate", "case");
}

static double number(const json_t *row, const char *key)
{
    return json_number_value(json_object_get(row, key));
}

static char *time_cell(double seconds)
{
    return seconds > 0 ? ht_format_seconds(seconds) : g_strdup("-");
}

static char *rate_cell(double rate, const char *unit)
{
    g_autofree char *safe = ht_printable(unit);
    return rate > 0 ? ht_format_rate(rate, safe) : g_strdup("-");
}

static char *percent_cell(double share)
{
    return share > 0 ? g_strdup_printf("%.*f%%", share < 0.0995, 100 * share) : g_strdup("-");
}

static void print_row(const ht_result *result, const json_t *row)
{
    const char *settings = ht_member_text(result->members, "settings"), *label = ht_member_text(row, "label");
    double seconds = number(row, "median_seconds");
    g_autofree char *title =
        g_strconcat(result->name, *settings ? " " : "", settings, *label ? ": " : "", label,
                    seconds > 0 ? "" : " (passed; it has nothing to time)",
                    json_is_false(json_object_get(row, "steady")) ? " (noisy)" : "", NULL);
    g_autofree char *name = ht_printable(title), *median = time_cell(seconds);
    g_autofree char *spread = percent_cell(number(row, "spread_seconds") / seconds);
    g_autofree char *device = time_cell(number(row, "device_seconds"));
    g_autofree char *bandwidth = rate_cell(number(row, "bytes_per_second"), "B");
    g_autofree char *share = percent_cell(number(row, "copy_share"));
    g_autofree char *rate = rate_cell(number(row, "items_per_second"), ht_member_text(row, "unit"));
    printf(COLUMNS, median, spread, device, bandwidth, share, rate, name);
    fflush(stdout);
}

void ht_table_rows(const ht_result *result)
{
    const json_t *rows = json_object_get(result->members, "measurements");
    if (!rows)
        print_row(result, result->members);
    for (size_t i = 0; i < json_array_size(rows); i++)
        print_row(result, json_array_get(rows, i));
}
