#include "init/file_sampling.h"

#include "base/duck.h"
#include "init/header_guess.h"
#include "mart/part_sql.h"
#include "model/names.h"

enum {
    MOST_FILES_READ = 400,
    STRETCHES = 8, /* of a file that is too large to read whole */
    PACKED = 6,    /* about how much smaller a compressed file is */
    BYTES_PER_CELL = 8,
};

typedef struct {
    Sample *sample;
    const Input *input;
    guint32 number;
    int64_t budget;
    GPtrArray *columns; /* of SampleColumn, or NULL for one with no name; in the file's order */
    SampleColumn *named, *feed;
    const char *date, *family;
} Reader;

/* Returns the column. One that comes twice is read once. */
static SampleColumn *add_header(Reader *reader, const char *header)
{
    SampleColumn *column = *header ? sample_find(reader->sample, header) : NULL;
    if (*header && (!column || column->origin != FROM_ROWS))
        column = sample_add_column(reader->sample, header, FROM_ROWS);
    g_ptr_array_add(reader->columns, g_ptr_array_find(reader->columns, column, NULL) ? NULL : column);
    return column;
}

static void end_row(const Reader *reader)
{
    if (reader->named && reader->date)
        column_put(reader->named, reader->date, strlen(reader->date));
    if (reader->feed)
        column_put(reader->feed, reader->family, strlen(reader->family));
    sample_end_row(reader->sample, reader->number);
}

/* Returns about how many bytes it took. */
static int64_t add_record(const Reader *reader, const CsvRecord *record)
{
    int64_t bytes = 0;
    for (size_t i = 0; i < MIN(record->n_cells, reader->columns->len); i++) {
        if (reader->columns->pdata[i])
            column_put(reader->columns->pdata[i], record->cells[i].text, record->cells[i].length);
        bytes += (int64_t)record->cells[i].length + 1;
    }
    end_row(reader);
    return bytes;
}

static bool is_foot(const Reader *reader, guint row, guint first)
{
    guint lost = 0;
    for (guint i = 0; i < reader->columns->len; i++) {
        const SampleColumn *column = reader->columns->pdata[i];
        if (!column)
            continue;
        if (g_regex_match_simple("^(grand |sub-?)?totals?\\b|^sum\\b",
                                 column->values->pdata[column_at(column, row)],
                                 G_REGEX_CASELESS | G_REGEX_RAW, 0))
            return true;
        bool was_full = column_at(column, row) == NO_VALUE;
        for (guint earlier = first; was_full && earlier < MIN(row, first + 1000); earlier++)
            was_full = column_at(column, earlier) != NO_VALUE;
        lost += was_full;
    }
    return lost >= 2 || (lost && reader->columns->len <= 4);
}

/* A line of totals, or a note below it, would make every column look like text. */
static void drop_foot(const Reader *reader, guint first)
{
    for (int i = 0; i < 3 && sample_rows(reader->sample) > first + 1 &&
                    is_foot(reader, sample_rows(reader->sample) - 1, first);
         i++)
        sample_drop_last_row(reader->sample);
}

/* Returns whether the file goes on. After a jump a record may be a piece of one, and failures mean nothing.
 */
static bool read_stretch(const Reader *reader, CsvReader *csv, int64_t after_line, int64_t budget,
                         GError **error)
{
    guint first = sample_rows(reader->sample);
    for (const CsvRecord *record; budget > 0 && (record = csv_next(csv, error));)
        if (after_line >= 0 ? record->line > after_line : record->n_cells == reader->columns->len)
            budget -= add_record(reader, record);
        else
            budget -= (int64_t)record->n_cells;
    if (budget > 0)
        drop_foot(reader, first);
    return budget <= 0;
}

static bool read_text(Reader *reader, Notation *notation, GError **error)
{
    char delimiter = 0;
    int64_t line = 0;
    g_autoptr(GPtrArray) names = header_guess(reader->input, notation, &delimiter, &line, error);
    g_autoptr(CsvReader) csv = names ? csv_open(reader->input, delimiter, error) : NULL;
    if (!csv)
        return false;
    reader->sample->has_semicolons |= csv_delimiter(csv) == ';';
    for (guint i = 0; i < names->len; i++)
        add_header(reader, names->pdata[i]);

    int64_t size = input_stamp_size(reader->input->stamp);
    bool is_large = size > reader->budget && csv_jump(csv, 0);
    if (is_large) {
        csv_close(csv);
        if (!(csv = csv_open(reader->input, delimiter, error)))
            return false;
    }
    g_autoptr(GError) failure = NULL;
    int64_t stretch = is_large ? reader->budget / STRETCHES : reader->budget + 1;
    bool goes_on = read_stretch(reader, csv, line, stretch, &failure);
    /* Quotes and spaces are not counted, so a stretch may be well over its budget. Two must not overlap. */
    for (int i = 1; is_large && !failure && i < STRETCHES && csv_jump(csv, (double)i / STRETCHES); i++)
        read_stretch(reader, csv, -1, stretch / 4, NULL);
    if (goes_on) {
        reader->sample->is_whole = false;
        reader->sample->share =
            MIN(reader->sample->share, (double)reader->budget / (double)(size * (is_large ? 3 : PACKED)));
    }
    if (failure)
        g_propagate_error(error, g_error_copy(failure));
    return !failure;
}

static void declare(SampleColumn *column, duckdb_result *result, idx_t index)
{
    g_auto(duckdb_logical_type) type = duckdb_column_logical_type(result, index);
    column->is_declared = true;
    switch (duckdb_get_type_id(type)) {
    case DUCKDB_TYPE_BOOLEAN:
        column->type.kind = TYPE_BOOLEAN;
        break;
    case DUCKDB_TYPE_TINYINT ... DUCKDB_TYPE_UBIGINT:
        column->type.kind = TYPE_INTEGER;
        break;
    case DUCKDB_TYPE_FLOAT:
    case DUCKDB_TYPE_DOUBLE:
        column->type.kind = TYPE_FLOAT;
        break;
    case DUCKDB_TYPE_DECIMAL:
        column->type = (Type){TYPE_DECIMAL, duckdb_decimal_width(type), duckdb_decimal_scale(type), NULL};
        break;
    default:
        column->type.kind = TYPE_TEXT;
    }
}

static void add_chunk(const Reader *reader, duckdb_data_chunk chunk)
{
    for (idx_t row = 0; row < duckdb_data_chunk_get_size(chunk); row++) {
        for (guint i = 0; i < reader->columns->len; i++) {
            duckdb_vector vector = duckdb_data_chunk_get_vector(chunk, i);
            duckdb_string_t *text = (duckdb_string_t *)duckdb_vector_get_data(vector) + row;
            if (reader->columns->pdata[i] &&
                duckdb_validity_row_is_valid(duckdb_vector_get_validity(vector), row))
                column_put(reader->columns->pdata[i], duckdb_string_t_data(text),
                           duckdb_string_t_length(*text));
        }
        end_row(reader);
    }
}

static bool add_rows_of(const Reader *reader, Duck *duck, const char *from, int64_t first, int64_t count,
                        GError **error)
{
    g_autofree char *sql = g_strdup_printf("SELECT COLUMNS(*)::VARCHAR FROM %s LIMIT %" G_GINT64_FORMAT
                                           " OFFSET %" G_GINT64_FORMAT,
                                           from, count, first);
    g_auto(duckdb_result) result = {0};
    if (!duck_query(duck, sql, &result, error))
        return false;
    for (duckdb_data_chunk chunk; (chunk = duckdb_fetch_chunk(result)); duckdb_destroy_data_chunk(&chunk))
        add_chunk(reader, chunk);
    return true;
}

static bool read_parquet(Reader *reader, GError **error)
{
    g_autoptr(Duck) duck = duck_open("", error);
    g_autoptr(GString) from = g_string_new("read_parquet(");
    sql_path(from, reader->input->path);
    g_string_append(from, ", hive_partitioning = false, binary_as_string = true)");
    g_autofree char *describe =
        g_strdup_printf("SELECT *, (SELECT count(*) FROM %s) FROM %s LIMIT 1", from->str, from->str);
    g_auto(duckdb_result) result = {0};
    if (!duck || !duck_query(duck, describe, &result, error))
        return false;
    idx_t n_columns = duckdb_column_count(&result) - 1;
    for (idx_t i = 0; i < n_columns; i++)
        declare(add_header(reader, duckdb_column_name(&result, i)), &result, i);
    g_auto(duckdb_data_chunk) chunk = duckdb_fetch_chunk(result);
    int64_t rows =
        chunk ? *(const int64_t *)duckdb_vector_get_data(duckdb_data_chunk_get_vector(chunk, n_columns)) : 0;
    int64_t most = MAX(reader->budget / (int64_t)MAX(n_columns, 1) / BYTES_PER_CELL, STRETCHES);
    if (rows <= most)
        return add_rows_of(reader, duck, from->str, 0, rows, error);
    reader->sample->is_whole = false;
    reader->sample->share = MIN(reader->sample->share, (double)most / (double)rows);
    for (int i = 0; i < STRETCHES; i++)
        if (!add_rows_of(reader, duck, from->str, rows / STRETCHES * i, most / STRETCHES, error))
            return false;
    return true;
}

/* Of guint: all of them if they fit the budget, and else the first, the middle one and the last two. */
static GArray *choose_files(const Family *family, int64_t budget)
{
    guint count = family->paths->len;
    const char *path = family->paths->pdata[0];
    bool is_plain =
        g_regex_match_simple("\\.(csv|tsv|txt|psv|dat)$", path, G_REGEX_CASELESS | G_REGEX_RAW, 0);
    bool fits = family->bytes * (is_plain ? 1 : PACKED) <= budget && count <= MOST_FILES_READ;
    GArray *chosen = g_array_new(false, false, sizeof(guint));
    for (guint i = 0; i < count; i++)
        if (fits || i == 0 || i == count / 2 || i + 2 >= count)
            g_array_append_val(chosen, i);
    return chosen;
}

static void drop_columns_not_in(const Proposal *proposal, const Reader *reader, guint n_earlier)
{
    Sample *sample = reader->sample;
    for (guint i = sample->columns->len; i-- > 0;) {
        SampleColumn *column = sample->columns->pdata[i];
        bool is_new = n_earlier && i >= n_earlier;
        if (column->origin != FROM_ROWS || (!is_new && g_ptr_array_find(reader->columns, column, NULL)))
            continue;
        if (!is_new)
            proposal_doubts(proposal, "the column %s is left out, since %s does not have it",
                            quoted(column->header).text, reader->input->name);
        g_ptr_array_remove_index(sample->columns, i);
    }
}

/* The newest file comes first, and so decides the order of the columns. */
bool sample_family(const Proposal *proposal, Sample *sample, const Family *family, Notation *notation,
                   int64_t budget, GError **error)
{
    g_autoptr(GArray) chosen = choose_files(family, budget);
    sample->is_whole &= chosen->len == family->paths->len;
    for (guint i = chosen->len; i-- > 0;) {
        guint index = g_array_index(chosen, guint, i),
              n_earlier = sample_rows(sample) ? sample->columns->len : 0;
        g_autoptr(Input) input =
            input_of_file(proposal->options->folder, family->paths->pdata[index], notation);
        g_autoptr(GPtrArray) columns = g_ptr_array_new();
        g_autofree char *date =
            family->dates ? g_strdelimit(g_strdup(family->dates->pdata[index]), "_./", '-') : NULL;
        Reader reader = {
            sample,
            input,
            sample_rows(sample),
            sample->is_whole && family->bytes <= budget && chosen->len > 4 ? budget : budget / chosen->len,
            columns,
            sample_column_from(sample, FROM_FILE_NAME),
            sample_column_from(sample, FROM_FEED),
            date,
            family->name};
        if (!input_check_steady(input, error))
            return false;
        bool is_parquet = input_is_parquet(input);
        if (!(is_parquet ? read_parquet(&reader, error) : read_text(&reader, notation, error))) {
            if (is_parquet)
                g_prefix_error(error, "%s is half-written or damaged: ", input->name);
            return false;
        }
        drop_columns_not_in(proposal, &reader, n_earlier);
    }
    return true;
}
