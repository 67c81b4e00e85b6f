/* Which changes of a table leave every value as it was. */
#include "sources/shape.h"

#include <math.h>

typedef struct {
    const DbColumn *column;
    const ShapeDetail *detail;
    bool is_mysql;
} ColumnType;

static ColumnType type_at(const Shape *shape, guint index)
{
    return (ColumnType){DB_COLUMN(shape->columns, index), SHAPE_DETAIL(shape, index),
                        g_str_equal(shape->product, "mysql")};
}

static bool is_like(ColumnType type, const char *pattern)
{
    return g_regex_match_simple(pattern, type.detail->declared, G_REGEX_CASELESS, 0);
}

static bool is_no_shorter(ColumnType before, ColumnType after)
{
    return after.detail->length == 0 ||
           (before.detail->length && before.detail->length <= after.detail->length);
}

/* A type that pads its values changes them when it grows. MySQL's CHAR gives them without the padding. */
static bool is_unpadded(ColumnType type)
{
    return is_like(type,
                   "^(character varying|n?varchar2?|(tiny|medium|long|n)?text|n?clob|varbinary|raw|bytea|"
                   "(tiny|medium|long)?blob)(\\(.*\\))?$") ||
           (type.is_mysql && is_like(type, "^char\\("));
}

static bool is_exact(ColumnType type)
{
    return db_kind_is_exact(type.column->kind) && !is_like(type, "^(year|money)");
}

static int whole_digits(ColumnType type)
{
    if (type.column->kind != DB_INTEGER)
        return type.column->precision ? type.column->precision - type.column->scale : INT_MAX;
    return (int)ceil((double)((type.detail->length ? type.detail->length : 64) - 1) * log10(2));
}

static bool holds_number(ColumnType before, ColumnType after)
{
    if (is_like(after, "unsigned") && !is_like(before, "unsigned"))
        return false;
    if (after.column->kind == DB_INTEGER || is_like(after, "^bigint"))
        return before.column->kind == DB_INTEGER && is_no_shorter(before, after);
    return after.column->precision == 0 ||
           (whole_digits(before) <= whole_digits(after) && before.column->scale <= after.column->scale);
}

/* The labels of enum('a','b'), with the quotes between them taken away. */
static char **labels_of(ColumnType type)
{
    const char *first = strchr(type.detail->declared, '\'') + 1;
    g_autofree char *inner = g_strndup(first, strlen(first) - strlen("')"));
    return g_strsplit(inner, "','", -1);
}

/* MySQL logs a label as its number, so there new ones must come last. */
static bool holds_labels(ColumnType before, ColumnType after)
{
    g_auto(GStrv) earlier = labels_of(before);
    g_auto(GStrv) later = labels_of(after);
    for (guint i = 0; earlier[i]; i++)
        if (before.is_mysql ? g_strcmp0(earlier[i], later[i]) != 0
                            : !g_strv_contains((const char *const *)later, earlier[i]))
            return false;
    return true;
}

/* The digits of a second's fraction. `bare` gets the type without them. */
static int64_t fraction_of(ColumnType type, char **bare)
{
    const char *declared = type.detail->declared, *bracket = strchr(declared, '(');
    const char *rest = bracket ? strchr(bracket, ')') : NULL;
    *bare =
        rest ? g_strdup_printf("%.*s%s", (int)(bracket - declared), declared, rest + 1) : g_strdup(declared);
    return rest ? g_ascii_strtoll(bracket + 1, NULL, 10) : type.is_mysql ? 0 : 6;
}

static bool holds_fraction(ColumnType before, ColumnType after)
{
    g_autofree char *earlier = NULL;
    g_autofree char *later = NULL;
    return fraction_of(before, &earlier) <= fraction_of(after, &later) && g_str_equal(earlier, later);
}

static bool are_like(ColumnType before, ColumnType after, const char *pattern)
{
    return is_like(before, pattern) && is_like(after, pattern);
}

static bool holds(ColumnType before, ColumnType after)
{
    if (is_exact(before) && is_exact(after))
        return holds_number(before, after);
    if (before.column->kind != after.column->kind)
        return false;
    if (are_like(before, after, "(?s)^enum\\('.*'\\)$") || are_like(before, after, "(?s)^set\\('.*'\\)$"))
        return holds_labels(before, after);
    if (are_like(before, after, "^(time|datetime|interval)"))
        return holds_fraction(before, after);
    return is_unpadded(before) && is_unpadded(after) && is_no_shorter(before, after);
}

static bool is_same_type(ColumnType before, ColumnType after)
{
    return g_str_equal(before.detail->declared, after.detail->declared) &&
           before.detail->length == after.detail->length && before.column->kind == after.column->kind &&
           before.column->precision == after.column->precision && before.column->scale == after.column->scale;
}

G_GNUC_PRINTF(2, 3) static ShapeChange unsafe(char **why, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (why)
        *why = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return SHAPE_UNSAFE;
}

/* A column that has become required needs nothing of a copy. */
static ShapeChange compare_column(ColumnType before, ColumnType after, char **why)
{
    const char *name = before.column->name;
    if (before.detail->id != after.detail->id)
        return unsafe(why, "the column %s was dropped and added again", name);
    if (after.detail->is_generated && !before.detail->is_generated)
        return unsafe(why, "the column %s is now generated", name);
    if (is_same_type(before, after))
        return (before.detail->is_required && !after.detail->is_required) ||
                       before.detail->is_generated != after.detail->is_generated
                   ? SHAPE_WIDER
                   : SHAPE_SAME;
    return holds(before, after) ? SHAPE_WIDER
                                : unsafe(why, "the column %s changed from %s to %s", name,
                                         before.detail->declared, after.detail->declared);
}

static char *key_of(const Shape *shape)
{
    GString *names = g_string_new(NULL);
    for (guint i = 0; i < shape->key->len; i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "",
                               DB_COLUMN(shape->columns, SHAPE_KEY(shape, i))->name);
    return g_string_free(names, false);
}

bool shape_parts_moved(const Shape *before, const Shape *after)
{
    guint kept = 0;
    for (guint i = 0; i < after->parts->len; i++) {
        const ShapePart *part = &g_array_index(after->parts, ShapePart, i),
                        *earlier = shape_find_part(before, part->id);
        if (earlier ? earlier->version != part->version : !part->is_new)
            return true;
        kept += earlier != NULL;
    }
    return kept < before->parts->len;
}

bool shape_was_rewritten(const Shape *before, const Shape *after)
{
    return before->storage != after->storage && before->definition != after->definition;
}

ShapeChange shape_compare(const Shape *before, const Shape *after, char **why)
{
    if (before->id != after->id || !g_str_equal(before->product, after->product))
        return unsafe(why, "the table was replaced by another of the same name");
    bool has_same_parts = before->parts->len == after->parts->len && !shape_parts_moved(before, after);
    ShapeChange change = before->columns->len == after->columns->len && has_same_parts &&
                                 before->definition == after->definition
                             ? SHAPE_SAME
                             : SHAPE_WIDER;
    for (guint i = 0; i < before->columns->len && change != SHAPE_UNSAFE; i++) {
        const char *name = DB_COLUMN(before->columns, i)->name;
        int found = db_columns_find_exactly(after->columns, name);
        if (found < 0)
            return unsafe(why, "the column %s was dropped or renamed", name);
        ShapeChange own = compare_column(type_at(before, i), type_at(after, (guint)found), why);
        change = MAX(MAX(change, own), (guint)found == i ? SHAPE_SAME : SHAPE_WIDER);
    }
    g_autofree char *earlier = key_of(before);
    g_autofree char *later = key_of(after);
    if (change != SHAPE_UNSAFE && !g_str_equal(earlier, later))
        return unsafe(why, "the key changed from (%s) to (%s)", earlier, later);
    return change;
}
