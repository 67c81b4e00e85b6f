#include "query/table.h"

#include "base/memory.h"

#include <string.h>

Table *table_new(void)
{
    Table *table = g_new0(Table, 1);
    table->columns = g_array_new(FALSE, FALSE, sizeof(TableColumn));
    table->cells = g_array_sized_new(FALSE, FALSE, sizeof(Value), 1);
    table->strings = g_string_chunk_new(4096);
    return table;
}

void table_free(Table *table)
{
    g_array_unref(table->columns);
    g_array_unref(table->cells);
    g_string_chunk_free(table->strings);
    g_free(table);
}

void table_add_column(Table *table, const char *name, Type type, const char *format)
{
    TableColumn column = {g_string_chunk_insert(table->strings, name), type, format};
    g_array_append_val(table->columns, column);
}

Value *table_add_rows(Table *table, size_t count)
{
    table->n_rows += count;
    return large_extend(table->cells, count * table->columns->len);
}

const TableColumn *table_column(const Table *table, const char *name)
{
    for (guint i = 0; i < table->columns->len; i++)
        if (g_str_equal(g_array_index(table->columns, TableColumn, i).name, name))
            return &g_array_index(table->columns, TableColumn, i);
    return NULL;
}

const Value *table_cell(const Table *table, size_t row, const char *name)
{
    return table_row(table, row) + (table_column(table, name) - (const TableColumn *)table->columns->data);
}

Value table_text(Table *table, const char *text, gssize length)
{
    return text ? VALUE_TEXT(g_string_chunk_insert_len(table->strings, text, length)) : VALUE_NONE;
}

Value table_keep_within(Table *table, Type type, Value value, Budget *budget)
{
    if (type.kind != TYPE_TEXT || value.state != VALUE_SET)
        return value;
    size_t length = strlen(value.text);
    return budget_charge(budget, length + 1) ? table_text(table, value.text, (gssize)length) : VALUE_NONE;
}
