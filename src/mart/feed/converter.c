#include "mart/feed/converter.h"

#include "mart/feed/function.h"

static void store(void *data, idx_t row, TypeKind kind, const Value *value)
{
    if (kind == TYPE_FLOAT)
        ((double *)data)[row] = value->real;
    else if (kind == TYPE_DATE)
        ((int32_t *)data)[row] = (int32_t)value->number;
    else if (kind == TYPE_BOOLEAN)
        ((bool *)data)[row] = value->number;
    else
        ((int64_t *)data)[row] = (int64_t)value->number;
}

static void convert(duckdb_function_info info, duckdb_data_chunk chunk, duckdb_vector output)
{
    Converter *converter = duckdb_scalar_function_get_extra_info(info);
    idx_t count = duckdb_data_chunk_get_size(chunk);
    if (count == 0)
        return;
    int32_t column = *(const int32_t *)function_argument(chunk, 0).data;
    const CellRule *rule = &converter->rules[column];
    Argument cells = function_argument(chunk, 1);
    void *data = duckdb_vector_get_data(output);
    duckdb_vector_ensure_validity_writable(output);
    uint64_t *validity = duckdb_vector_get_validity(output);

    Evidence seen = {0};
    for (idx_t row = 0; row < count; row++) {
        size_t length = 0;
        const char *text = argument_is_set(&cells, row) ? argument_text(&cells, row, &length) : "";
        Value value;
        if (cell_read(rule, text, length, &value, &seen) == CELL_GOOD && value.state == VALUE_SET)
            store(data, row, rule->type.kind, &value);
        else
            duckdb_validity_set_row_invalid(validity, row);
    }

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&converter->mutex);
    evidence_add(&converter->evidence[column], &seen);
}

/* A function has one result type, so there is one for each type and scale. */
static char *function_name(Type type)
{
    return g_strdup_printf("daybook_%s_%d", type_kind_name(type.kind), type.scale);
}

static bool register_type(Converter *converter, Duck *duck, Type type, GError **error)
{
    static const duckdb_type results[] = {[TYPE_FLOAT] = DUCKDB_TYPE_DOUBLE,
                                          [TYPE_INTEGER] = DUCKDB_TYPE_BIGINT,
                                          [TYPE_DATE] = DUCKDB_TYPE_DATE,
                                          [TYPE_TIMESTAMP] = DUCKDB_TYPE_TIMESTAMP,
                                          [TYPE_BOOLEAN] = DUCKDB_TYPE_BOOLEAN};
    static const duckdb_type parameters[] = {DUCKDB_TYPE_INTEGER, DUCKDB_TYPE_VARCHAR, DUCKDB_TYPE_INVALID};
    g_auto(duckdb_logical_type) result = type.kind == TYPE_DECIMAL
                                             ? duckdb_create_decimal_type(DECIMAL_DIGITS, (uint8_t)type.scale)
                                             : duckdb_create_logical_type(results[type.kind]);
    g_autofree char *name = function_name(type);
    Function function = {
        .name = name, .run = convert, .data = converter, .parameters = parameters, .result = result};
    return function_register(duck, &function, error);
}

bool converter_register(Converter *converter, Duck *duck, GError **error)
{
    for (TypeKind kind = TYPE_FLOAT; kind <= TYPE_BOOLEAN; kind++)
        for (int scale = 0; scale <= (kind == TYPE_DECIMAL ? DECIMAL_DIGITS : 0); scale++)
            if (!register_type(converter, duck, (Type){.kind = kind, .scale = scale}, error))
                return false;
    return true;
}

void converter_append_call(GString *sql, size_t column, Type type, const char *text)
{
    g_autofree char *name = function_name(type);
    g_string_append_printf(sql, "%s(%zu, %s)", name, column, text);
}
