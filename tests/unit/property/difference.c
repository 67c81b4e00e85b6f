#include "property/difference.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define TOLERANCE 1e-9

static bool values_agree(Type type, const Value *a, const Value *b)
{
    if (a->state != VALUE_SET || b->state != VALUE_SET)
        return a->state == b->state;
    if (type.kind == TYPE_TEXT)
        return strcmp(a->text, b->text) == 0;
    if (type.kind == TYPE_FLOAT)
        return fabs(a->real - b->real) <= TOLERANCE * fabs(a->real) + TOLERANCE * TOLERANCE;
    return a->number == b->number;
}

static bool rows_agree(const Table *expected, const Table *actual, size_t row)
{
    if (row >= expected->n_rows || row >= actual->n_rows)
        return false;
    for (guint i = 0; i < expected->columns->len; i++)
        if (!values_agree(g_array_index(expected->columns, TableColumn, i).type, &table_row(expected, row)[i],
                          &table_row(actual, row)[i]))
            return false;
    return true;
}

static void append_row(GString *out, const char *label, const Table *table, size_t row)
{
    g_string_append_printf(out, "\n  %-8s (of %zu rows)", label, table->n_rows);
    for (guint i = 0; row < table->n_rows && i < table->columns->len; i++) {
        const TableColumn *column = &g_array_index(table->columns, TableColumn, i);
        const Value *value = &table_row(table, row)[i];
        g_string_append_printf(out, " | %s=", column->name);
        if (value->state != VALUE_SET)
            g_string_append_printf(out, "(%s)", value_state_name(value->state));
        value_append(out, column->type, value);
    }
}

static char *table_difference(const Table *expected, const Table *actual, guint index)
{
    for (size_t row = 0; row < MAX(expected->n_rows, actual->n_rows); row++) {
        if (rows_agree(expected, actual, row))
            continue;
        GString *out = g_string_new(NULL);
        g_string_printf(out, "table %u, row %zu:", index, row);
        append_row(out, "expected", expected, row);
        append_row(out, "actual", actual, row);
        return g_string_free(out, FALSE);
    }
    return NULL;
}

char *result_difference(const Result *expected, const Result *actual)
{
    for (guint i = 0; i < expected->tables->len; i++) {
        char *difference = table_difference(expected->tables->pdata[i], actual->tables->pdata[i], i);
        if (difference)
            return difference;
    }
    if (expected->dates->len != actual->dates->len ||
        (expected->dates->len &&
         memcmp(expected->dates->data, actual->dates->data, expected->dates->len * sizeof(Date)) != 0))
        return g_strdup("the dates differ");
    if (expected->count != actual->count)
        return g_strdup_printf("count: expected %" PRId64 ", actual %" PRId64, expected->count,
                               actual->count);
    return NULL;
}
