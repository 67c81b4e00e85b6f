#include "query/result.h"

Result *result_new(const Query *query)
{
    Result *result = g_new0(Result, 1);
    result->tables = g_ptr_array_new_with_free_func((GDestroyNotify)table_free);
    result->n_measures = query->measures->len;
    result->shows_version = query->wants_version;
    result->is_restricted = query->visible != NULL;
    result->is_detail = query->is_detail;
    result->is_narrowed = query->is_narrowed;
    result->is_coarse = query->is_coarse;
    result->definitions =
        query->scope && query->scope->definitions ? definitions_ref(query->scope->definitions) : NULL;
    result->dates = g_array_ref(query->dates);
    for (guint g = 0; g < query->groupings->len; g++) {
        const Grouping *grouping = query->groupings->pdata[g];
        Table *table = table_new();
        for (guint i = 0; i < grouping->fields->len; i++) {
            const Field *field = grouping->fields->pdata[i];
            table_add_column(table, field->name, field->type, NULL);
        }
        for (guint i = 0; i < query->measures->len; i++) {
            const Measure *measure = query->measures->pdata[i];
            table_add_column(table, measure->name, measure->type, measure->format);
        }
        g_ptr_array_add(result->tables, table);
    }
    return result;
}

Result *result_share(const Result *result)
{
    Result *copy = g_memdup2(result, sizeof *result);
    g_ptr_array_ref(copy->tables);
    g_array_ref(copy->dates);
    if (copy->marks)
        g_array_ref(copy->marks);
    if (copy->definitions)
        definitions_ref(copy->definitions);
    return copy;
}

void result_free(Result *result)
{
    g_clear_pointer(&result->definitions, definitions_unref);
    g_ptr_array_unref(result->tables);
    g_array_unref(result->dates);
    g_clear_pointer(&result->marks, g_array_unref);
    g_free(result);
}

static size_t cells_with(const Result *result, size_t table, size_t count)
{
    size_t cells = count * ((const Table *)result->tables->pdata[table])->columns->len;
    for (guint i = 0; i < result->tables->len; i++)
        cells += ((const Table *)result->tables->pdata[i])->cells->len;
    return cells;
}

bool result_has_room(const Result *result, size_t table, size_t count, GError **error)
{
    size_t cells = cells_with(result, table, count);
    if (cells <= QUERY_MAX_CELLS)
        return true;
    error_set(error, DAYBOOK_ERROR_LIMIT, "the result would have %zu cells, and the limit is %d", cells,
              QUERY_MAX_CELLS);
    return error_hint(error, "narrow `where`, or fetch it in pages with `offset` and `limit`");
}

Value *result_add_rows(Result *result, size_t table, size_t count, Budget *budget, GError **error)
{
    if (!budget_check_cells(budget, cells_with(result, table, count), error) ||
        !result_has_room(result, table, count, error))
        return NULL;
    Table *to = result->tables->pdata[table];
    budget_charge(budget, count * to->columns->len * sizeof(Value));
    return budget_check(budget, error) ? table_add_rows(to, count) : NULL;
}
