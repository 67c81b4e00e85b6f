#include "sample_model.h"

#include "query/query.h"

#include <string.h>

Model *sample_model(const char *sections)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *yaml = g_strconcat(SAMPLE_CUBE, sections, NULL);
    Model *model = model_parse("/models/bank", yaml, &error);
    assert_no_error(error);
    return model;
}

Model *sample_model_full(void)
{
    return sample_model("    bands:\n"
                        "      bucket: {of: dpd, from: [0, 1, 31], labels: [Current, Early, Late]}\n"
                        "      era: {of: as_of, from: [2026-11-15], labels: [Old, New]}\n"
                        "    measures:\n"
                        "      contracts: {count: rows}\n"
                        "      balance: {sum: balance}\n"
                        "      fees: {sum: fee, over_time: sum}\n"
                        "      yield: {formula: fees / balance}\n"
                        "      closing_yield: {formula: yield, over_time: last}\n"
                        "      ticket: {formula: balance / contracts}\n"
                        "  sales:\n"
                        "    kind: events\n"
                        "    date: day\n"
                        "    columns: {day: date, shop: text, amount: integer}\n"
                        "    measures:\n"
                        "      amount: {sum: amount}\n"
                        "      latest: {sum: amount, over_time: last}\n"
                        "      autumn: {sum: amount, where: {day.quarter: 2026-Q4}}\n");
}

int sample_model_setup(void **state)
{
    *state = sample_model_full();
    return 0;
}

int sample_model_teardown(void **state)
{
    model_free(*state);
    return 0;
}

json_t *sample_json(const char *text)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *proper = g_strdelimit(g_strdup(text), "'", '"');
    json_t *json = query_read_json(proper, strlen(proper), &error);
    assert_no_error(error);
    return json;
}

char *repeated(const char *before, const char *part, int count, const char *after)
{
    GString *text = g_string_new(before);
    while (count--)
        g_string_append(text, part);
    return g_string_free(g_string_append(text, after), FALSE);
}
