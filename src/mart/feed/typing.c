#include "mart/feed/typing.h"

#include "base/sql.h"
#include "model/former_names.h"

#include <stdlib.h>
#include <string.h>

/* No name in a model has a space. */
#define RAW_COLUMN "\"raw %zu\""

typedef enum {
    ROUTE_SAME,   /* the type is already right, though a value may be out of range */
    ROUTE_WIDEN,  /* an exact number, which DuckDB's cast keeps exactly or refuses */
    ROUTE_SPELL,  /* anything as text */
    ROUTE_BY_TEXT /* anything else is spelled, and read like a cell */
} Route;

static bool is_integer(duckdb_type type)
{
    return (type >= DUCKDB_TYPE_TINYINT && type <= DUCKDB_TYPE_UBIGINT) || type == DUCKDB_TYPE_HUGEINT;
}

static Route route_of(const SourceColumn *column, Type type)
{
    bool is_decimal = column->type == DUCKDB_TYPE_DECIMAL;
    switch (type.kind) {
    case TYPE_TEXT:
        return column->type == DUCKDB_TYPE_VARCHAR ? ROUTE_SAME : ROUTE_SPELL;
    case TYPE_FLOAT:
        return column->type == DUCKDB_TYPE_DOUBLE ? ROUTE_SAME : ROUTE_BY_TEXT;
    case TYPE_DATE:
        return column->type == DUCKDB_TYPE_DATE ? ROUTE_SAME : ROUTE_BY_TEXT;
    case TYPE_TIMESTAMP:
        return column->type == DUCKDB_TYPE_TIMESTAMP ? ROUTE_SAME : ROUTE_BY_TEXT;
    case TYPE_BOOLEAN:
        return column->type == DUCKDB_TYPE_BOOLEAN ? ROUTE_SAME : ROUTE_BY_TEXT;
    default:
        if (is_decimal && type.kind == TYPE_DECIMAL && column->scale == type.scale &&
            column->precision <= type.precision)
            return ROUTE_SAME;
        return is_integer(column->type) || (is_decimal && column->scale <= type.scale) ? ROUTE_WIDEN
                                                                                       : ROUTE_BY_TEXT;
    }
}

static void append_raw(GString *sql, const SourceColumn *column)
{
    /* A moment with a zone is spelled in UTC, whatever the machine's zone. */
    bool zoned = column->type == DUCKDB_TYPE_TIMESTAMP_TZ;
    g_string_append(sql, zoned ? "timezone('UTC', " : "(");
    sql_name(sql, column->name);
    g_string_append_c(sql, ')');
}

static bool is_required(const Reading *reading, const char *name)
{
    for (guint i = 0; i < reading->key->len; i++)
        if (g_ascii_strcasecmp(reading->key->pdata[i], name) == 0)
            return true;
    return !reading->is_lookup && strcmp(name, reading->date) == 0;
}

/* A marker of blanks gives NULL, but not in a key. */
static void append_cell(GString *sql, const Source *source, const char *slot, const SourceColumn *column)
{
    g_autofree char *markers = is_required(source->reading, slot) ? NULL : source_blank_markers(source, slot);
    if (markers) {
        g_string_append(sql, "CASE WHEN trim(");
        append_raw(sql, column);
        g_string_append_printf(sql, "::VARCHAR) NOT IN (%s) THEN ", markers);
    }
    append_raw(sql, column);
    g_string_append(sql, markers ? " END" : "");
}

static void append_value(GString *sql, const Reading *reading, size_t index, const SourceColumn *column)
{
    Type type = reading->schema->slots[index].type;
    g_autofree char *raw = g_strdup_printf(RAW_COLUMN, index);
    g_autofree char *text = g_strdup_printf("%s::VARCHAR", raw);
    Route route = route_of(column, type);
    g_string_append(sql, route == ROUTE_WIDEN ? "TRY_CAST(" : "CAST(");
    if (route == ROUTE_BY_TEXT)
        converter_append_call(sql, index, type, text);
    else if (route == ROUTE_SPELL &&
             (column->type == DUCKDB_TYPE_DOUBLE || column->type == DUCKDB_TYPE_FLOAT))
        g_string_append_printf(sql, "regexp_replace(%s, '\\.0$', '')", text);
    else if (type.kind == TYPE_TEXT && reading->reshape)
        g_string_append_printf(sql, "nullif(%s, '')", text);
    else /* Adding zero turns -0 into 0. */
        g_string_append_printf(sql, "%s%s", raw, type.kind == TYPE_FLOAT ? " + 0.0" : "");
    g_string_append(sql, " AS ");
    sql_type(sql, type);
    g_string_append_c(sql, ')');
}

/* The source's cells as they came, and beside them the slots that they give. */
static void append_typed(GString *sql, const Source *source, const Supply *supplies)
{
    const Schema *schema = source->reading->schema;
    g_string_append(sql, "SELECT *");
    for (size_t i = 0; i < schema->n_slots; i++) {
        if (schema->slots[i].origin)
            continue;
        g_string_append(sql, ", ");
        if (supplies[i].column)
            append_value(sql, source->reading, i, supplies[i].column);
        else
            g_string_append(sql, supplies[i].constant);
        g_string_append(sql, " AS ");
        sql_name(sql, schema->slots[i].name);
    }
    g_string_append_printf(sql, " FROM (SELECT (%s)::BIGINT AS " LINE_COLUMN, source->line);
    for (size_t i = 0; i < schema->n_slots; i++) {
        if (!supplies[i].column)
            continue;
        g_string_append(sql, ", ");
        append_cell(sql, source, schema->slots[i].name, supplies[i].column);
        g_string_append_printf(sql, " AS " RAW_COLUMN, i);
    }
    g_string_append_printf(sql, " FROM %s)", source->from);
}

/* A test for a value that no cube can hold, or NULL if the type has none. */
static char *range_test(TypeKind kind, const char *name)
{
    switch (kind) {
    case TYPE_TEXT:
        return g_strdup_printf("contains(%s, chr(0))", name);
    case TYPE_FLOAT:
        return g_strdup_printf("NOT isfinite(%s)", name);
    case TYPE_INTEGER:
        return g_strdup_printf("%s < -9223372036854775807", name);
    case TYPE_DATE:
    case TYPE_TIMESTAMP:
        return g_strdup_printf("%s < DATE '0001-01-01' OR %s >= DATE '10000-01-01'", name, name);
    default:
        return NULL;
    }
}

/* A test for a bad cell, or NULL if the slot can have none. */
static char *fault_test(const Reading *reading, size_t index, const SourceColumn *column)
{
    const Slot *slot = &reading->schema->slots[index];
    g_autoptr(GString) name = g_string_new(NULL);
    sql_name(name, slot->name);
    Route route = column ? route_of(column, slot->type) : ROUTE_SAME;

    g_autofree char *blank = NULL;
    if (is_required(reading, slot->name))
        blank = g_strdup_printf("%s IS NULL", name->str);
    else if (route == ROUTE_WIDEN || route == ROUTE_BY_TEXT)
        blank = g_strdup_printf("CASE WHEN %s IS NULL THEN trim(" RAW_COLUMN "::VARCHAR, ' \t') <> '' END",
                                name->str, index);
    g_autofree char *range = column && route != ROUTE_BY_TEXT ? range_test(slot->type.kind, name->str) : NULL;
    if (blank && range)
        return g_strdup_printf("%s OR %s", blank, range);
    return g_strdup(blank ? blank : range);
}

void typing_append_key(GString *sql, const GPtrArray *key)
{
    g_string_append(sql, "concat(''");
    for (guint i = 0; i < key->len; i++) {
        g_string_append(sql, i ? ", ', ', " : ", ");
        sql_text(sql, key->pdata[i]);
        g_string_append(sql, ", ' \"', left(");
        sql_name(sql, key->pdata[i]);
        g_string_append(sql, "::VARCHAR, 60), '\"'");
    }
    g_string_append_c(sql, ')');
}

/* The date and the line, with which both functions of the tally begin. */
static void append_place(GString *sql, const Reading *reading)
{
    if (reading->is_lookup)
        g_string_append(sql, "NULL::DATE");
    else
        sql_name(sql, reading->date);
    g_string_append(sql, ", " LINE_COLUMN);
}

/* Every branch gives NULL, so that all of them are tried. */
static void append_faults(GString *sql, const Source *source, const Supply *supplies)
{
    const Reading *reading = source->reading;
    g_string_append(sql, "coalesce(");
    for (size_t i = 0; i < reading->schema->n_slots; i++) {
        g_autofree char *test = fault_test(reading, i, supplies[i].column);
        if (!test)
            continue;
        g_string_append_printf(sql, "CASE WHEN %s THEN daybook_fault(", test);
        append_place(sql, reading);
        if (supplies[i].column)
            g_string_append_printf(sql, ", %zu, " RAW_COLUMN "::VARCHAR, ", i, i);
        else
            g_string_append_printf(sql, ", %zu, NULL, ", i);
        if ((reading->reshape || !input_is_file(source->input)) && reading->key->len)
            typing_append_key(sql, reading->key);
        else
            g_string_append(sql, "NULL");
        g_string_append(sql, ") END, ");
    }
    g_string_append(sql, "false)");
}

static int compare_slots(const void *a, const void *b)
{
    return g_ascii_strcasecmp(((const Slot *)a)->stored_as, ((const Slot *)b)->stored_as);
}

/* By first name, so that neither the order of the model's columns nor a new name changes a digest. */
static void append_hash(GString *sql, const Reading *reading)
{
    const Schema *schema = reading->schema;
    g_autofree Slot *slots = g_memdup2(schema->slots, schema->n_slots * sizeof(Slot));
    for (size_t i = 0; reading->cube && i < schema->n_slots; i++)
        slots[i].stored_as = (char *)cube_first_name(reading->cube, slots[i].name);
    qsort(slots, schema->n_slots, sizeof(Slot), compare_slots);
    g_string_append(sql, "hash(1");
    for (size_t i = 0; i < schema->n_slots; i++) {
        if (!slots[i].origin) {
            g_string_append(sql, ", ");
            sql_name(sql, slots[i].name);
        }
    }
    g_string_append_c(sql, ')');
}

void typing_append_unmatched(GString *sql, const GPtrArray *lookups)
{
    for (size_t i = 0; lookups && i < lookups->len; i++) {
        const GPtrArray *on = ((const Lookup *)lookups->pdata[i])->on;
        g_string_append_printf(sql, ", " MATCHED_COLUMN " IS NOT true", i);
        /* No lookup can have a blank key, so a row with one is not waiting for a match. */
        for (guint k = 0; k < on->len; k++) {
            g_string_append(sql, " AND ");
            sql_name(sql, on->pdata[k]);
            g_string_append(sql, " IS NOT NULL");
        }
    }
}

void typing_append_select(GString *sql, const Source *source, const Supply *supplies)
{
    const Reading *reading = source->reading;
    g_string_append(sql, "SELECT ");
    for (size_t i = 0; i < reading->schema->n_slots; i++) {
        sql_name(sql, reading->schema->slots[i].name);
        g_string_append(sql, ", ");
    }
    g_string_append(sql, "daybook_tally(");
    append_place(sql, reading);
    g_string_append(sql, ", ");
    append_hash(sql, reading);
    g_string_append(sql, ", ");
    append_faults(sql, source, supplies);
    typing_append_unmatched(sql, reading->lookups);
    g_string_append(sql, ") AS " LINE_COLUMN " FROM (");
    append_typed(sql, source, supplies);
    g_string_append_printf(sql, ") %s", reading->joins ? reading->joins : "");
}
