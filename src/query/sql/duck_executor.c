#include "query/sql/duck_executor.h"

#include "query/sql/executor.h"

/* One column of a chunk. */
typedef struct {
    duckdb_type stored; /* for a decimal, the integer that holds it */
    void *data;
    uint64_t *validity;
} Vector;

static Vector vector_of(duckdb_data_chunk chunk, idx_t column)
{
    duckdb_vector vector = duckdb_data_chunk_get_vector(chunk, column);
    g_auto(duckdb_logical_type) type = duckdb_vector_get_column_type(vector);
    duckdb_type id = duckdb_get_type_id(type);
    return (Vector){id == DUCKDB_TYPE_DECIMAL ? duckdb_decimal_internal_type(type) : id,
                    duckdb_vector_get_data(vector), duckdb_vector_get_validity(vector)};
}

static Value vector_value(const Vector *vector, idx_t row, Table *table)
{
    if (!duckdb_validity_row_is_valid(vector->validity, row))
        return VALUE_NONE;
    switch (vector->stored) {
    case DUCKDB_TYPE_VARCHAR: {
        duckdb_string_t *text = (duckdb_string_t *)vector->data + row;
        return table_text(table, duckdb_string_t_data(text), duckdb_string_t_length(*text));
    }
    case DUCKDB_TYPE_DOUBLE:
        return VALUE_REAL(((const double *)vector->data)[row] + 0.0); /* which turns -0 into 0 */
    case DUCKDB_TYPE_BOOLEAN:
        return VALUE_NUMBER(((const bool *)vector->data)[row]);
    case DUCKDB_TYPE_SMALLINT:
        return VALUE_NUMBER(((const int16_t *)vector->data)[row]);
    case DUCKDB_TYPE_INTEGER:
    case DUCKDB_TYPE_DATE:
        return VALUE_NUMBER(((const int32_t *)vector->data)[row]);
    case DUCKDB_TYPE_BIGINT:
    case DUCKDB_TYPE_TIMESTAMP:
        return VALUE_NUMBER(((const int64_t *)vector->data)[row]);
    case DUCKDB_TYPE_HUGEINT: {
        duckdb_hugeint huge = ((const duckdb_hugeint *)vector->data)[row];
        return VALUE_NUMBER((Int128)huge.upper * ((Int128)1 << 64) + huge.lower);
    }
    default:
        g_error("a statement gave DuckDB type %d, which no field or measure has", vector->stored);
    }
}

static void read_states(duckdb_data_chunk chunk, Value *cells, guint n_columns)
{
    idx_t n_rows = duckdb_data_chunk_get_size(chunk);
    for (guint column = 0; column < n_columns; column++) {
        const int32_t *states = vector_of(chunk, 1 + n_columns + column).data;
        for (idx_t row = 0; row < n_rows; row++)
            if (states[row] != VALUE_SET)
                cells[row * n_columns + column].state = (ValueState)states[row];
    }
}

static bool read_chunk(Result *result, size_t index, duckdb_data_chunk chunk, Budget *budget, GError **error)
{
    Table *table = result->tables->pdata[index];
    idx_t n_rows = duckdb_data_chunk_get_size(chunk);
    guint n_columns = table->columns->len;
    Value *cells = result_add_rows(result, index, n_rows, budget, error);
    if (!cells)
        return false;
    for (guint column = 0; column < n_columns; column++) {
        Vector vector = vector_of(chunk, 1 + column);
        for (idx_t row = 0; row < n_rows; row++)
            cells[row * n_columns + column] = vector_value(&vector, row, table);
    }
    if (duckdb_data_chunk_get_column_count(chunk) > 1 + n_columns)
        read_states(chunk, cells, n_columns);

    Vector counts = vector_of(chunk, 0);
    if (index == 0 && n_rows && duckdb_validity_row_is_valid(counts.validity, 0))
        result->count = *(const int64_t *)counts.data;
    return true;
}

typedef struct {
    Duck *duck;
    Budget *budget;
} DuckRun;

static bool read_table(const char *sql, Result *result, size_t index, void *data, GError **error)
{
    const DuckRun *run = data;
    g_auto(duckdb_result) rows = {0};
    if (!duck_query(run->duck, sql, &rows, error))
        return false;
    for (;;) {
        g_auto(duckdb_data_chunk) chunk = duckdb_fetch_chunk(rows);
        if (!chunk)
            return true;
        if (!read_chunk(result, index, chunk, run->budget, error))
            return false;
    }
}

static bool read_count(const char *sql, int64_t *count, void *data, GError **error)
{
    const DuckRun *run = data;
    g_auto(duckdb_result) rows = {0};
    if (!duck_query(run->duck, sql, &rows, error))
        return false;
    g_auto(duckdb_data_chunk) chunk = duckdb_fetch_chunk(rows);
    *count = *(const int64_t *)vector_of(chunk, 0).data;
    return true;
}

Result *duck_execute(Duck *duck, const Query *query, const RowSource *source, Budget *budget, GError **error)
{
    return sql_execute(query, &(SqlTarget){.dialect = &DIALECT_DUCKDB, .rows = source},
                       &(SqlRunner){read_table, read_count, &(DuckRun){duck, budget}}, error);
}
