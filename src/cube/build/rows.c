#include "cube/build/rows.h"

#include "base/key_table.h"
#include "base/memory.h"
#include "cube/build/dictionary_builder.h"

enum {
    BATCH_CHUNKS = 256
};

typedef struct {
    const Column *const *columns;
    Rows *rows;
    DictionaryBuilder **builders; /* for each column of text */
    GError **errors;              /* for each column */
    duckdb_data_chunk chunks[BATCH_CHUNKS];
    size_t n_chunks, first_row;
    const char *folder;
    Manifest *manifest;
} Reader;

void rows_free(Rows *rows)
{
    for (size_t i = 0; i < rows->n_columns; i++)
        g_free(rows->columns[i]);
    g_free(rows->columns);
    g_free(rows);
}

static bool is_valid(const uint64_t *validity, size_t row)
{
    return !validity || validity[row / 64] >> (row % 64) & 1;
}

static const char *read_texts(DictionaryBuilder *builder, duckdb_vector vector, size_t n, Datum *out)
{
    const duckdb_string_t *strings = duckdb_vector_get_data(vector);
    const uint64_t *validity = duckdb_vector_get_validity(vector);
    g_autofree TextRef *texts = g_new(TextRef, n);
    for (size_t i = 0; i < n; i++) {
        size_t length = strings[i].value.inlined.length;
        const char *text = length <= sizeof strings->value.inlined.inlined ? strings[i].value.inlined.inlined
                                                                           : strings[i].value.pointer.ptr;
        texts[i] = (TextRef){is_valid(validity, i) ? text : NULL, length};
    }
    return dictionary_builder_code(builder, texts, n, out);
}

/* The bytes of one value in a DuckDB vector. */
static size_t width_of(Type type)
{
    if (type.kind == TYPE_DECIMAL)
        return type.precision <= 4 ? 2 : type.precision <= 9 ? 4 : type.precision <= 18 ? 8 : 16;
    return type.kind == TYPE_BOOLEAN ? 1 : type.kind == TYPE_DATE ? 4 : 8;
}

/* A value that no datum can hold comes out as DATUM_BLANK. */
static inline Datum widen(const void *data, size_t width, size_t i)
{
    if (width == 16) {
        duckdb_hugeint huge = ((const duckdb_hugeint *)data)[i];
        return huge.upper == (int64_t)huge.lower >> 63 ? (Datum)huge.lower : DATUM_BLANK;
    }
    return width == 8   ? ((const int64_t *)data)[i]
           : width == 4 ? ((const int32_t *)data)[i]
           : width == 2 ? ((const int16_t *)data)[i]
                        : ((const int8_t *)data)[i];
}

static Extremes limits_of(Type type, const char **refusal)
{
    *refusal = "a value lies outside the years 1 to 9999";
    if (type.kind == TYPE_DATE || type.kind == TYPE_TIMESTAMP)
        return (Extremes){datum_of_date(type, DATE_MIN), datum_of_date(type, DATE_MAX + 1) - 1, false};
    *refusal = type.kind == TYPE_FLOAT ? "a value is not a finite number" : "a value has too many digits";
    Datum largest = type.kind == TYPE_FLOAT     ? datum_of_real(G_MAXDOUBLE)
                    : type.kind == TYPE_DECIMAL ? (Datum)power_of_ten(DECIMAL_DIGITS) - 1
                                                : DATUM_MAX;
    return (Extremes){-largest, largest, false};
}

static const char *read_numbers(Type type, duckdb_vector vector, size_t n, Datum *out)
{
    const void *data = duckdb_vector_get_data(vector);
    const uint64_t *validity = duckdb_vector_get_validity(vector);
    const char *refusal;
    Extremes limits = limits_of(type, &refusal);
    size_t width = width_of(type);
    bool fits = true;
    for (size_t i = 0; i < n; i++) {
        Datum datum =
            type.kind == TYPE_FLOAT ? datum_of_real(((const double *)data)[i]) : widen(data, width, i);
        bool valid = is_valid(validity, i);
        fits &= !valid || (datum >= limits.min && datum <= limits.max);
        out[i] = valid ? datum : DATUM_BLANK;
    }
    return fits ? NULL : refusal;
}

static void read_column(void *data, size_t index, G_GNUC_UNUSED size_t worker)
{
    Reader *reader = data;
    const Column *column = reader->columns[index];
    Datum *out = reader->rows->columns[index] + reader->first_row;
    for (size_t i = 0; i < reader->n_chunks && !reader->errors[index]; i++) {
        duckdb_vector vector = duckdb_data_chunk_get_vector(reader->chunks[i], index);
        size_t n = duckdb_data_chunk_get_size(reader->chunks[i]);
        const char *refusal = reader->builders[index] ? read_texts(reader->builders[index], vector, n, out)
                                                      : read_numbers(column->type, vector, n, out);
        if (refusal)
            error_set(&reader->errors[index], DAYBOOK_ERROR_INPUT, "column %s: %s", column->name, refusal);
        out += n;
    }
}

static void read_chunks(Reader *reader, duckdb_result *result, Workers *workers)
{
    do {
        size_t rows = 0;
        for (reader->n_chunks = 0; reader->n_chunks < BATCH_CHUNKS; reader->n_chunks++) {
            duckdb_data_chunk chunk = reader->chunks[reader->n_chunks] = duckdb_fetch_chunk(*result);
            if (!chunk)
                break;
            rows += duckdb_data_chunk_get_size(chunk);
        }
        workers_run(workers, reader->rows->n_columns, read_column, reader);
        reader->first_row += rows;
        for (size_t i = 0; i < reader->n_chunks; i++)
            duckdb_destroy_data_chunk(&reader->chunks[i]);
    } while (reader->n_chunks == BATCH_CHUNKS);
}

static void finish_column(void *data, size_t index, G_GNUC_UNUSED size_t worker)
{
    Reader *reader = data;
    if (reader->builders[index] && !reader->errors[index])
        dictionary_builder_finish(
            reader->builders[index], reader->rows->columns[index], reader->rows->count, reader->folder,
            reader->manifest->leaves->pdata[reader->columns[index]->index], &reader->errors[index]);
    g_clear_pointer(&reader->builders[index], dictionary_builder_free);
}

static Rows *rows_new(size_t count, size_t n_columns)
{
    Rows *rows = g_new(Rows, 1);
    *rows = (Rows){count, n_columns, g_new(Datum *, n_columns)};
    for (size_t i = 0; i < n_columns; i++)
        rows->columns[i] = LARGE_NEW(Datum, count);
    return rows;
}

Rows *rows_read(const Cube *cube, const GPtrArray *columns, Duck *duck, const char *select,
                const char *folder, Manifest *manifest, GError **error)
{
    size_t n_columns = columns->len;
    const Column *const *given = (const Column *const *)columns->pdata;
    for (size_t i = 0; i < cube->n_columns; i++)
        if (!dictionary_verify(cube->dictionaries[i], error))
            return NULL;
    g_auto(duckdb_result) result = {0};
    if (!duck_query(duck, select, &result, error))
        return NULL;
    if (duckdb_row_count(&result) > INT32_MAX) {
        error_set(error, DAYBOOK_ERROR_INPUT, "one date has more than %d rows", INT32_MAX);
        return NULL;
    }

    g_autoptr(Rows) rows = rows_new(duckdb_row_count(&result), n_columns);
    g_autofree DictionaryBuilder **builders = g_new0(DictionaryBuilder *, n_columns);
    g_autofree GError **errors = g_new0(GError *, n_columns);
    for (size_t i = 0; i < n_columns; i++)
        if (given[i]->type.kind == TYPE_TEXT)
            builders[i] = dictionary_builder_new(cube->dictionaries[given[i]->index]);
    Reader reader = {given, rows, builders, errors, .folder = folder, .manifest = manifest};
    read_chunks(&reader, &result, cube->workers);
    duckdb_destroy_result(&result);
    workers_run(cube->workers, n_columns, finish_column, &reader);

    bool failed = false;
    for (size_t i = 0; i < n_columns; i++) {
        if (errors[i])
            g_propagate_error(failed ? NULL : error, errors[i]);
        failed |= errors[i] != NULL;
    }
    return failed ? NULL : g_steal_pointer(&rows);
}

void rows_gather(const Datum *column, const uint32_t *sources, size_t n, Datum *out)
{
    enum {
        AHEAD = 48
    };
    size_t first = 0;
    while (first < n && sources[first] == KEY_MISSING)
        first++;
    uint32_t source = first < n ? sources[first] : 0;
    for (size_t i = 0; i < n; i++) {
        if (i + AHEAD < n)
            __builtin_prefetch(&column[sources[i + AHEAD] == KEY_MISSING ? 0 : sources[i + AHEAD]]);
        source = sources[i] == KEY_MISSING ? source : sources[i];
        out[i] = column[source];
    }
}
