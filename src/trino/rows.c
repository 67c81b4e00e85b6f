#include "trino/rows.h"

#include "model/literal.h"
#include "query/sql/statement.h"

typedef struct {
    TrinoClient *client;
    const Query *query;
    Budget *budget;
    Result *result; /* with `table`, where the statement in hand puts its rows */
    size_t table;
} Fetch;

/* What the statement's expression for a column gives, as expression.h describes it. */
static Type type_as_sent(Type type, bool is_measure)
{
    bool is_whole = type.kind >= TYPE_YEAR || (is_measure && type.kind == TYPE_DECIMAL);
    return is_whole ? (Type){.kind = TYPE_INTEGER} : type;
}

static bool read_value(const json_t *cell, Type type, Value *value)
{
    Literal literal = {.value = VALUE_NONE};
    bool is_read =
        json_is_null(cell) || (json_is_string(cell) &&
                               literal_parse(type, LITERAL_SUMMED, json_string_value(cell), &literal, NULL) &&
                               literal.side == LITERAL_EXACT);
    *value = literal.value;
    return is_read;
}

static bool read_state(const json_t *cell, Value *value)
{
    guint64 state;
    if (!json_is_string(cell) ||
        !g_ascii_string_to_unsigned(json_string_value(cell), 10, VALUE_SET, VALUE_MIXED, &state, NULL))
        return false;
    if (state != VALUE_SET)
        value->state = (ValueState)state;
    return true;
}

static bool read_row(const Fetch *fetch, const json_t *row, Value *cells)
{
    Table *table = fetch->result->tables->pdata[fetch->table];
    guint n_columns = table->columns->len;
    bool has_states = sql_statement_has_states(fetch->query);
    for (guint i = 0; i < n_columns; i++) {
        Type type = g_array_index(table->columns, TableColumn, i).type;
        bool is_measure = i >= n_columns - fetch->result->n_measures;
        if (!read_value(json_array_get(row, 1 + i), type_as_sent(type, is_measure), &cells[i]))
            return false;
        cells[i] = table_keep_within(table, type, cells[i], fetch->budget);
        if (has_states && !read_state(json_array_get(row, 1 + n_columns + i), &cells[i]))
            return false;
    }
    if (fetch->table == 0 && json_is_integer(json_array_get(row, 0)))
        fetch->result->count = json_integer_value(json_array_get(row, 0));
    return true;
}

static bool read_rows(const json_t *rows, void *data, GError **error)
{
    const Fetch *fetch = data;
    const Table *table = fetch->result->tables->pdata[fetch->table];
    size_t n_rows = json_array_size(rows);
    if (fetch->table == 0)
        n_rows = MIN(n_rows, (size_t)fetch->query->limit - table->n_rows);
    if (n_rows == 0)
        return true;
    Value *cells = result_add_rows(fetch->result, fetch->table, n_rows, fetch->budget, error);
    if (!cells)
        return false;
    for (size_t i = 0; i < n_rows; i++)
        if (!read_row(fetch, json_array_get(rows, i), cells + i * table->columns->len))
            return trino_fail_reply(error);
    return budget_check(fetch->budget, error);
}

static bool fetch_table(const char *sql, Result *result, size_t table, void *data, GError **error)
{
    Fetch *fetch = data;
    fetch->result = result;
    fetch->table = table;
    return trino_client_run(fetch->client, sql, read_rows, fetch, error);
}

static bool read_number(const json_t *rows, void *number, G_GNUC_UNUSED GError **error)
{
    const json_t *cell = json_array_get(json_array_get(rows, 0), 0);
    if (json_is_integer(cell))
        *(int64_t *)number = json_integer_value(cell);
    return true;
}

static bool fetch_count(const char *sql, int64_t *count, void *data, GError **error)
{
    *count = -1;
    return trino_client_run(((const Fetch *)data)->client, sql, read_number, count, error) &&
           (*count >= 0 || trino_fail_reply(error));
}

Result *trino_read_result(TrinoClient *client, const Query *query, const SqlTarget *target, Budget *budget,
                          GError **error)
{
    Fetch fetch = {.client = client, .query = query, .budget = budget};
    return sql_execute(query, target, &(SqlRunner){fetch_table, fetch_count, &fetch}, error);
}
