#include "query/sql/executor.h"

static bool read_count(const Query *query, const SqlTarget *target, const SqlRunner *runner, Result *result,
                       GError **error)
{
    g_autofree char *sql = sql_statement_count(query, target);
    return runner->read_count(sql, &result->count, runner->data, error);
}

/* A list is counted first, so that one that is too long is refused before it is sorted. */
static bool count_list(const Query *query, const SqlTarget *target, const SqlRunner *runner, Result *result,
                       GError **error)
{
    if (!read_count(query, target, runner, result, error))
        return false;
    int64_t after_offset = MAX(result->count - query->offset, 0);
    return result_has_room(result, 0, (size_t)MIN(after_offset, query->limit), error);
}

Result *sql_execute(const Query *query, const SqlTarget *target, const SqlRunner *runner, GError **error)
{
    g_autoptr(Result) result = result_new(query);
    if (query->is_list && !count_list(query, target, runner, result, error))
        return NULL;
    for (guint i = 0; i < query->groupings->len; i++) {
        g_autofree char *sql = sql_statement_rows(query, i, target);
        if (!runner->read_table(sql, result, i, runner->data, error))
            return NULL;
    }
    bool page_hid_count = !query->is_list && result->count == 0 && (query->offset || query->limit == 0);
    if (page_hid_count && !read_count(query, target, runner, result, error))
        return NULL;
    return g_steal_pointer(&result);
}
