#include "mart/feed/source.h"

#include "base/sql.h"
#include "mart/feed/excel/reader.h"
#include "mart/part_sql.h"
#include "model/former_names.h"

#include <string.h>

static void source_column_clear(void *data)
{
    SourceColumn *column = data;
    g_free(column->name);
    g_free(column->key);
}

void source_close(Source *source)
{
    g_array_unref(source->columns);
    g_free(source->from);
    g_free(source->sheet_notation.sheet);
    g_free(source);
}

const char *reading_their_name(const Reading *reading, const char *slot)
{
    for (guint i = 0; i < reading->rename->len; i++) {
        const NamePair *pair = &g_array_index(reading->rename, NamePair, i);
        if (g_ascii_strcasecmp(pair->to, slot) == 0)
            return pair->from;
    }
    return slot;
}

GPtrArray *reading_former_names(const Reading *reading, const char *slot)
{
    GPtrArray *names = g_ptr_array_new();
    const Column *column = reading->cube ? cube_stored_column(reading->cube, slot) : NULL;
    for (guint i = 0; column && column->former && i < column->former->len; i++)
        if (!schema_find(reading->schema, column->former->pdata[i]))
            g_ptr_array_add(names, column->former->pdata[i]);
    return names;
}

const NamePair *reading_setting(const Reading *reading, const char *slot)
{
    for (guint i = 0; reading->set && i < reading->set->len; i++) {
        const NamePair *pair = &g_array_index(reading->set, NamePair, i);
        if (g_ascii_strcasecmp(pair->from, slot) == 0)
            return pair;
    }
    return NULL;
}

/* Each name in the SQL, quoted or not. Its string literals are values, which a row of data may hold too. */
static void add_names_in_sql(GHashTable *expected, const char *sql)
{
    g_autoptr(GRegex) token = g_regex_new("'[^']*'|\"([^\"]+)\"|\\b([^\\W\\d]\\w*)", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(token, sql, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        int groups = g_match_info_get_match_count(match);
        g_autofree char *name = groups > 1 ? g_match_info_fetch(match, groups - 1) : NULL;
        if (name)
            g_hash_table_add(expected, header_key(name));
    }
}

GHashTable *reading_expected_names(const Reading *reading)
{
    GHashTable *expected = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < reading->schema->n_slots; i++) {
        const Slot *slot = &reading->schema->slots[i];
        if (slot->origin || reading_setting(reading, slot->name))
            continue;
        g_hash_table_add(expected, header_key(slot->name));
        g_hash_table_add(expected, header_key(reading_their_name(reading, slot->name)));
        g_autoptr(GPtrArray) former = reading_former_names(reading, slot->name);
        for (guint k = 0; k < former->len; k++)
            g_hash_table_add(expected, header_key(former->pdata[k]));
    }
    if (reading->reshape)
        add_names_in_sql(expected, reading->reshape);
    return expected;
}

static void add_key(CsvHeader *header, const Reading *reading, const char *slot)
{
    g_autofree char *wanted = header_key(reading_their_name(reading, slot));
    for (guint i = 0; i < header->n_named && !reading_setting(reading, slot); i++) {
        g_autofree char *key = header_key(header->names->pdata[i]);
        if (strcmp(key, wanted) == 0)
            g_array_append_val(header->keys, i);
    }
}

/* A reshape may fill in what the file leaves blank. */
static void add_keys(CsvHeader *header, const Reading *reading)
{
    if (reading->reshape)
        return;
    for (guint i = 0; i < reading->key->len; i++)
        add_key(header, reading, reading->key->pdata[i]);
    if (!reading->is_lookup)
        add_key(header, reading, reading->date);
}

static const Input *choose_sheet(Source *source, GError **error)
{
    const Reading *reading = source->reading;
    g_autoptr(GHashTable) expected = reading_expected_names(reading);
    /* The file's name may give the date, so a sheet without one fits as well. */
    if (source->input->named != NO_DATE) {
        g_autofree char *date = header_key(reading_their_name(reading, reading->date));
        g_hash_table_remove(expected, date);
    }
    source->sheet_notation = *source->input->notation;
    source->sheet_notation.sheet = excel_choose_sheet(source->input, expected, error);
    source->sheet_input = *source->input;
    source->sheet_input.notation = &source->sheet_notation;
    return source->sheet_notation.sheet ? &source->sheet_input : NULL;
}

static void add_slots(CsvHeader *header, const Reading *reading)
{
    header->slots = g_new0(const Slot *, header->n_named);
    g_autoptr(GHashTable) slots = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    /* A name that `rename` gives to a slot wins over another slot's own. */
    for (int renamed = 0; renamed < 2 && !reading->reshape; renamed++) {
        for (size_t i = 0; i < reading->schema->n_slots; i++) {
            Slot *slot = (Slot *)&reading->schema->slots[i];
            if (!slot->origin)
                g_hash_table_insert(
                    slots, header_key(renamed ? reading_their_name(reading, slot->name) : slot->name), slot);
        }
    }
    for (size_t i = 0; i < header->n_named; i++) {
        g_autofree char *key = header_key(header->names->pdata[i]);
        header->slots[i] = g_hash_table_lookup(slots, key);
    }
}

static bool open_text(Source *source, Loader *loader, GError **error)
{
    g_autoptr(GHashTable) expected = reading_expected_names(source->reading);
    const Input *input = excel_is_book(source->input) ? choose_sheet(source, error) : source->input;
    CsvHeader *header = input ? csv_header_find(input, expected, error) : NULL;
    if (!header)
        return false;
    source->delimiter = header->delimiter;
    source->header_line = header->line;
    source->is_header_garbled = header->is_garbled;
    add_keys(header, source->reading);
    source->from = g_strdup("daybook_csv()");
    source->line = LINE_COLUMN;
    add_slots(header, source->reading);
    csv_scan_point(loader->csv, input, header, source->reading->reshape != NULL);
    return true;
}

static bool open_parquet(Source *source)
{
    GString *from = g_string_new("read_parquet(");
    sql_path(from, source->input->path);
    g_string_append(from, ", hive_partitioning = false, binary_as_string = true)");
    source->from = g_string_free(from, false);
    source->line = input_is_file(source->input) ? "file_row_number + 1" : "0";
    return true;
}

static bool is_renamed_away(const Reading *reading, const char *name)
{
    for (guint i = 0; i < reading->rename->len && !reading->is_lookup; i++)
        if (g_ascii_strcasecmp(g_array_index(reading->rename, NamePair, i).from, name) == 0)
            return true;
    return false;
}

/* So that a reshape can reckon with it. DuckDB gives a source's column of that name the ending _1. */
static void add_snapshot_date(Source *source)
{
    GString *from = g_string_new("(SELECT ");
    sql_value(from, (Type){.kind = TYPE_DATE}, &VALUE_NUMBER(source->input->named));
    g_string_append(from, " AS ");
    sql_name(from, source->reading->date);
    g_string_append_printf(from, ", * FROM %s)", source->from);
    g_free(source->from);
    source->from = g_string_free(from, false);
}

static void apply_reshape(Source *source)
{
    g_autofree char *reshape = g_strchomp(g_strdup(source->reading->reshape));
    if (g_str_has_suffix(reshape, ";"))
        reshape[strlen(reshape) - 1] = '\0';
    g_autofree char *file = source->from;
    source->from = g_strdup_printf("(WITH input AS (SELECT * %s FROM %s) SELECT * FROM (%s\n))",
                                   source->delimiter ? "EXCLUDE (" LINE_COLUMN ")" : "", file, reshape);
    source->line = "0";
}

static bool describe(Source *source, Loader *loader, GError **error)
{
    g_autofree char *sql = g_strdup_printf("SELECT * FROM %s LIMIT 0", source->from);
    g_auto(duckdb_result) result = {0};
    g_autoptr(GError) failure = NULL;
    if (!duck_query(loader->duck, sql, &result, &failure))
        return source_fail(source, failure, error);
    for (idx_t i = 0; i < duckdb_column_count(&result); i++) {
        const char *name = duckdb_column_name(&result, i);
        g_auto(duckdb_logical_type) type = duckdb_column_logical_type(&result, i);
        SourceColumn column = {.type = duckdb_get_type_id(type)};
        if (strcmp(name, LINE_COLUMN) == 0)
            continue;
        if (column.type == DUCKDB_TYPE_DECIMAL) {
            column.precision = duckdb_decimal_width(type);
            column.scale = duckdb_decimal_scale(type);
        }
        column.name = g_strdup(name);
        column.key = header_key(name);
        g_array_append_val(source->columns, column);
    }
    return true;
}

Source *source_open(Loader *loader, const Reading *reading, const Input *input, GError **error)
{
    g_autoptr(Source) source = g_new(Source, 1);
    *source = (Source){reading, input, .columns = g_array_new(false, false, sizeof(SourceColumn))};
    g_array_set_clear_func(source->columns, source_column_clear);
    if (!input_check_steady(input, error) ||
        !(input_is_parquet(input) ? open_parquet(source) : open_text(source, loader, error)))
        return NULL;
    if (reading->reshape && input->is_snapshot && !is_renamed_away(reading, reading->date))
        add_snapshot_date(source);
    if (reading->reshape)
        apply_reshape(source);
    return describe(source, loader, error) ? g_steal_pointer(&source) : NULL;
}

static bool find_named(const Source *source, const char *name, const SourceColumn **found, GError **error)
{
    g_autofree char *key = header_key(name);
    const SourceColumn *rival = NULL;
    *found = NULL;
    for (guint i = 0; i < source->columns->len; i++) {
        const SourceColumn *column = &g_array_index(source->columns, SourceColumn, i);
        if (g_ascii_strcasecmp(column->name, name) == 0) {
            *found = column;
            return true;
        }
        if (strcmp(column->key, key) == 0) {
            rival = *found;
            *found = column;
        }
    }
    if (!rival)
        return true;
    error_set(error, DAYBOOK_ERROR_INPUT, "%s: both \"%s\" and \"%s\" could be the column %s",
              source->input->name, rival->name, (*found)->name, name);
    return error_hint(error, "choose one with `rename`");
}

bool source_find(const Source *source, const char *slot, const SourceColumn **column, GError **error)
{
    const char *theirs = reading_their_name(source->reading, slot);
    *column = NULL;
    if (theirs != slot && !find_named(source, theirs, column, error))
        return false;
    g_autoptr(GPtrArray) names = reading_former_names(source->reading, slot);
    g_ptr_array_insert(names, 0, (char *)slot);
    for (guint i = 0; !*column && i < names->len; i++)
        if (!is_renamed_away(source->reading, names->pdata[i]) &&
            !find_named(source, names->pdata[i], column, error))
            return false;
    return true;
}

CellRule source_rule(const Source *source, Type type)
{
    const Notation *notation = source->input->notation;
    /* A spreadsheet that took 1.234 for a fraction would have stored a number. A reshape sees both as text.
     */
    bool is_sheet_text = source->sheet_notation.sheet && !source->reading->reshape;
    /* Semicolons between cells are the mark of a country where 1.234 may be a thousand and more. */
    CellRule rule = {type, source->delimiter == ';' || is_sheet_text ? CONVENTION_OPEN : CONVENTION_PLAIN,
                     source->reading->date_format};
    if (notation && notation->decimal && type_is_numeric(type))
        rule.convention = notation->decimal == ',' ? CONVENTION_COMMA : CONVENTION_POINT;
    return rule;
}

char *source_blank_markers(const Source *source, const char *slot)
{
    const GArray *blanks = source->input->notation ? source->input->notation->blanks : NULL;
    g_autoptr(GString) sql = g_string_new(NULL);
    for (guint i = 0; blanks && i < blanks->len; i++) {
        const BlankMarker *marker = &g_array_index(blanks, BlankMarker, i);
        if (marker->column && strcmp(marker->column, slot) != 0)
            continue;
        g_string_append(sql, sql->len ? ", " : "");
        sql_text(sql, marker->text);
    }
    return sql->len ? g_strdup(sql->str) : NULL;
}

bool source_fail(const Source *source, const GError *failure, GError **error)
{
    const Reading *reading = source->reading;
    const char *name = source->input->name;
    g_autofree char *cause = duck_error_cause(failure);
    if (duck_error_is_system(failure))
        return error_set(error, DAYBOOK_ERROR_FAILED, "cannot load %s: %s", name, cause);
    if (reading->reshape && g_str_has_prefix(failure->message, "Parser Error"))
        return error_set(error, DAYBOOK_ERROR_MODEL, "daybook.yaml, line %d: in the feed's reshape: %s",
                         reading->line, cause);
    if (reading->reshape) {
        error_set(error, DAYBOOK_ERROR_INPUT,
                  "%s: the reshape of the feed at line %d of daybook.yaml failed: %s", name, reading->line,
                  cause);
        if (source->is_header_garbled)
            return error_hint(error, "its header is not UTF-8: " CELL_ENCODING_HINT);
        return error_hint(
            error, source->input->is_snapshot ? "correct the reshape"
                   : source->input->is_fetched
                       ? "correct the rows in the source, or the reshape"
                       : "correct the file or the reshape, in which a text file's columns are all text");
    }
    if (!input_is_file(source->input))
        return error_set(error, DAYBOOK_ERROR_INPUT, "cannot load %s: %s", name, cause);
    error_set(error, DAYBOOK_ERROR_INPUT, "%s is half-written or damaged: %s", name, cause);
    return error_hint(error, "run `daybook refresh` again when the file is complete");
}
