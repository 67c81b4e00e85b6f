#include "sources/extract/bounds.h"

typedef struct {
    Bounds bounds;
    Db *db;
    const SplitKey *key;
} Writer;

void bounds_clear(Bounds *bounds)
{
    db_sql_free(bounds->sql);
    g_string_free(bounds->label, true);
}

static void add_words(Writer *writer, const char *words)
{
    db_sql_add(writer->bounds.sql, words);
    g_string_append(writer->bounds.label, words);
}

/* `text` may be NULL. */
static void add_test(Writer *writer, size_t place, const char *test, const char *text)
{
    const DbColumn *column = DB_COLUMN(writer->key->columns, place);
    db_sql_add_name(writer->bounds.sql, writer->db, column->name);
    g_string_append(writer->bounds.label, column->name);
    add_words(writer, test);
    if (!text)
        return;
    db_sql_add_value(writer->bounds.sql, writer->db, column->kind, text);
    bool is_number = column->kind >= DB_NUMBER && column->kind <= DB_FLOAT;
    g_autofree char *quoted = db_enclose("''", text);
    g_string_append(writer->bounds.label, is_number ? text : quoted);
}

static void add_null_test(Writer *writer, size_t place)
{
    bool is_dated = db_kind_has_date(DB_COLUMN(writer->key->columns, place)->kind);
    add_test(writer, place, is_dated && writer->db->dialect.zero_date_is_null ? " <=> NULL" : " IS NULL",
             NULL);
}

/* (a, b) >= (x, y) is a >= x AND (a > x OR b >= y). Past the first column, NULL lies where ORDER BY puts it.
 */
static void add_end(Writer *writer, char *const *bound, size_t place, bool is_low, bool may_be_null)
{
    bool is_last = place + 1 == writer->key->n_split;
    bool takes_null = may_be_null && place > 0 && is_low == writer->db->dialect.nulls_last;
    if (takes_null) {
        add_words(writer, "(");
        add_null_test(writer, place);
        add_words(writer, " OR ");
    }
    add_test(writer, place, is_low ? " >= " : is_last ? " < " : " <= ", bound[place]);
    if (!is_last) {
        add_words(writer, " AND (");
        add_test(writer, place, is_low ? " > " : " < ", bound[place]);
        add_words(writer, " OR ");
        add_end(writer, bound, place + 1, is_low, true);
        add_words(writer, ")");
    }
    add_words(writer, takes_null ? ")" : "");
}

static void add_edge(Writer *writer, char *const *bound, size_t place, bool is_low)
{
    add_test(writer, place, " = ", bound[place]);
    add_words(writer, " AND (");
    add_test(writer, place + 1, is_low ? " >= " : " <= ", bound[place + 1]);
    add_words(writer, " OR ");
    add_null_test(writer, place + 1);
    add_words(writer, ") OR ");
}

/* A range that crosses from one value of a column to another would scan all the rows of both. This looser
 * condition names its three stretches of the index. */
static void add_stretches(Writer *writer, char *const *low, char *const *high, size_t place)
{
    size_t label_length = writer->bounds.label->len;
    add_words(writer, " AND (");
    if (low)
        add_edge(writer, low, place, true);
    if (high)
        add_edge(writer, high, place, false);
    if (low)
        add_test(writer, place, " > ", low[place]);
    add_words(writer, low && high ? " AND " : "");
    if (high)
        add_test(writer, place, " < ", high[place]);
    add_words(writer, ")");
    g_string_truncate(writer->bounds.label, label_length);
}

Bounds bounds_between(Db *db, const SplitKey *key, char *const *low, char *const *high)
{
    Writer writer = {{db_sql_new(""), g_string_new(NULL)}, db, key};
    size_t place = 0;
    for (; low && high && place + 1 < key->n_split && g_str_equal(low[place], high[place]); place++) {
        add_test(&writer, place, " = ", low[place]);
        add_words(&writer, " AND ");
    }
    if (low)
        add_end(&writer, low, place, true, false);
    add_words(&writer, low && high ? " AND " : "");
    if (high)
        add_end(&writer, high, place, false, false);
    if (!low && !high)
        add_null_test(&writer, 0);
    else if (place + 1 < key->n_split)
        add_stretches(&writer, low, high, place);
    return writer.bounds;
}
