/* DuckDB's C API can spell a value of any type only by casting it, so the rows pass through a table of text.
 */
#include "engine/duck_table.h"

#include "query/query.h"

#include <math.h>
#include <string.h>

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(duckdb_appender, duckdb_appender_destroy)

static Type type_of(duckdb_result *rows, idx_t column)
{
    g_auto(duckdb_logical_type) type = duckdb_column_logical_type(rows, column);
    switch (duckdb_get_type_id(type)) {
    case DUCKDB_TYPE_BOOLEAN:
        return (Type){.kind = TYPE_BOOLEAN};
    case DUCKDB_TYPE_TINYINT ... DUCKDB_TYPE_UBIGINT:
    case DUCKDB_TYPE_HUGEINT:
        return (Type){.kind = TYPE_INTEGER};
    case DUCKDB_TYPE_FLOAT:
    case DUCKDB_TYPE_DOUBLE:
        return (Type){.kind = TYPE_FLOAT};
    case DUCKDB_TYPE_DECIMAL:
        return (Type){TYPE_DECIMAL, duckdb_decimal_width(type), duckdb_decimal_scale(type), NULL};
    default:
        return (Type){.kind = TYPE_TEXT};
    }
}

static bool store_as_text(Duck *duck, duckdb_result *rows, GError **error)
{
    g_autoptr(GString) sql = g_string_new("CREATE OR REPLACE TEMP TABLE daybook_result (");
    for (idx_t i = 0; i < duckdb_column_count(rows); i++)
        g_string_append_printf(sql, "c%zu VARCHAR, ", (size_t)i);
    g_string_append_c(sql, ')');
    if (!duck_run(duck, sql->str, error))
        return false;

    g_auto(duckdb_appender) appender = NULL;
    duckdb_state state =
        duckdb_appender_create_ext(duck->connection, "temp", "main", "daybook_result", &appender);
    size_t cells = 0;
    while (state == DuckDBSuccess) {
        g_auto(duckdb_data_chunk) chunk = duckdb_fetch_chunk(*rows);
        if (!chunk && duckdb_appender_flush(appender) == DuckDBSuccess)
            return true;
        if (!chunk)
            break;
        cells += duckdb_data_chunk_get_size(chunk) * duckdb_column_count(rows);
        if (cells > QUERY_MAX_CELLS) {
            error_set(error, DAYBOOK_ERROR_LIMIT, "the result has more than %d cells", QUERY_MAX_CELLS);
            return error_hint(error, "narrow it with WHERE, or fetch it in pages with LIMIT and OFFSET");
        }
        state = duckdb_append_data_chunk(appender, chunk);
    }
    return error_set(error, DAYBOOK_ERROR_FAILED, "cannot print the result: %s",
                     duckdb_appender_error(appender));
}

static Value read_text(Table *table, duckdb_string_t *text)
{
    const char *bytes = duckdb_string_t_data(text);
    uint32_t length = duckdb_string_t_length(*text);
    if (!memchr(bytes, '\0', length))
        return table_text(table, bytes, length);
    g_autofree char *without_nul = g_utf8_make_valid(bytes, length);
    return table_text(table, without_nul, -1);
}

static void read_chunk(Table *table, duckdb_data_chunk chunk)
{
    idx_t n_rows = duckdb_data_chunk_get_size(chunk);
    Value *cells = table_add_rows(table, n_rows);
    for (guint column = 0; column < table->columns->len; column++) {
        duckdb_vector vector = duckdb_data_chunk_get_vector(chunk, column);
        duckdb_string_t *texts = duckdb_vector_get_data(vector);
        uint64_t *validity = duckdb_vector_get_validity(vector);
        for (idx_t row = 0; row < n_rows; row++)
            cells[row * table->columns->len + column] =
                duckdb_validity_row_is_valid(validity, row) ? read_text(table, &texts[row]) : VALUE_NONE;
    }
}

static Value typed_value(TypeKind kind, const char *text)
{
    if (kind == TYPE_FLOAT)
        return VALUE_REAL(g_ascii_strtod(text, NULL) + 0.0);
    if (kind == TYPE_BOOLEAN)
        return VALUE_NUMBER(text[0] == 't');
    int sign = text[0] == '-' ? -1 : 1;
    Int128 number = 0;
    for (; *text; text++)
        if (g_ascii_isdigit(*text))
            number = number * 10 + (Int128)sign * (*text - '0');
    return VALUE_NUMBER(number);
}

static void restore_type(Table *table, guint column, Type type)
{
    if (type.kind == TYPE_TEXT)
        return;
    Value *cells = (Value *)table->cells->data;
    for (size_t i = column; type.kind == TYPE_FLOAT && i < table->cells->len; i += table->columns->len)
        if (cells[i].state == VALUE_SET && !isfinite(g_ascii_strtod(cells[i].text, NULL)))
            return;
    for (size_t i = column; i < table->cells->len; i += table->columns->len)
        if (cells[i].state == VALUE_SET)
            cells[i] = typed_value(type.kind, cells[i].text);
    g_array_index(table->columns, TableColumn, column).type = type;
}

Table *duck_table_read(Duck *duck, duckdb_result *rows, GError **error)
{
    g_auto(duckdb_result) texts = {0};
    if (!store_as_text(duck, rows, error) || !duck_query(duck, "FROM temp.daybook_result", &texts, error))
        return NULL;

    Table *table = table_new();
    for (idx_t i = 0; i < duckdb_column_count(rows); i++)
        table_add_column(table, duckdb_column_name(rows, i), (Type){.kind = TYPE_TEXT}, NULL);
    for (duckdb_data_chunk chunk; (chunk = duckdb_fetch_chunk(texts)); duckdb_destroy_data_chunk(&chunk))
        read_chunk(table, chunk);
    for (guint i = 0; i < table->columns->len; i++)
        restore_type(table, i, type_of(rows, i));
    return table;
}
