#include "mart/feed/function.h"

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(duckdb_scalar_function, duckdb_destroy_scalar_function)

bool function_register(Duck *duck, const Function *function, GError **error)
{
    g_auto(duckdb_scalar_function) scalar = duckdb_create_scalar_function();
    duckdb_scalar_function_set_name(scalar, function->name);
    duckdb_scalar_function_set_function(scalar, function->run);
    duckdb_scalar_function_set_extra_info(scalar, function->data, NULL);
    duckdb_scalar_function_set_return_type(scalar, function->result);
    duckdb_scalar_function_set_special_handling(scalar);
    /* Each keeps count of what it sees, so it must see every row once. */
    duckdb_scalar_function_set_volatile(scalar);
    for (const duckdb_type *parameter = function->parameters; *parameter; parameter++) {
        g_auto(duckdb_logical_type) type = duckdb_create_logical_type(*parameter);
        duckdb_scalar_function_add_parameter(scalar, type);
    }
    if (function->rest) {
        g_auto(duckdb_logical_type) type = duckdb_create_logical_type(function->rest);
        duckdb_scalar_function_set_varargs(scalar, type);
    }
    return duckdb_register_scalar_function(duck->connection, scalar) == DuckDBSuccess ||
           error_set(error, DAYBOOK_ERROR_FAILED, "DuckDB refused the function %s", function->name);
}

Argument function_argument(duckdb_data_chunk chunk, idx_t index)
{
    duckdb_vector vector = duckdb_data_chunk_get_vector(chunk, index);
    return (Argument){duckdb_vector_get_data(vector), duckdb_vector_get_validity(vector)};
}
