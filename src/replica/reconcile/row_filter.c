#include "replica/reconcile/row_filter.h"

#include "sources/extract/relation.h"
#include "sources/spelling.h"

typedef struct {
    char *name, *symbol, *value;
} BareTest;

static void bare_test_clear(BareTest *test)
{
    g_free(test->name);
    g_free(test->symbol);
    g_free(test->value);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BareTest, bare_test_clear)

/* It has no name if the condition is SQL. A space before the test, a quote, a bracket, AND or OR make it so,
 * except that a date is never a subtraction. */
static BareTest bare_test_read(const char *condition)
{
    g_autoptr(GRegex) regex =
        g_regex_new("^(\\w+)(?|\\s*(!=|<>|>=|<=|==?|>|<)\\s*(\\d{4}-\\d\\d-\\d\\d(?:[ T][\\d:.]+)?)"
                    "|(!=|<>|>=|<=|==?|>|<)(?![\\s=<>])(?!.*\\s(?:and|or)\\s)([^'\"()]*))$",
                    G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_utf8_validate(condition, -1, NULL) || !g_regex_match(regex, condition, 0, &match))
        return (BareTest){0};
    g_autofree char *symbol = g_match_info_fetch(match, 2);
    const char *usual = *symbol == '=' ? "=" : *symbol == '!' ? "<>" : symbol;
    return (BareTest){g_match_info_fetch(match, 1), g_strdup(usual), g_match_info_fetch(match, 3)};
}

static void add_comparison(DbSql *sql, Db *db, const DbColumn *column, const char *symbol, const char *value)
{
    bool lacks_zone =
        column->kind == DB_INSTANT && !strpbrk(value + MIN(strlen(value), strlen("2026-12-30")), "+-Z");
    g_autofree char *text = g_strconcat(value, lacks_zone ? "+00" : "", NULL);
    db_sql_add_name(sql, db, column->name);
    g_string_append_printf(sql->text, " %s ", symbol);
    db_sql_add_value(sql, db, column->kind, text);
}

/* A date stands for the whole of its day. */
static void add_day_test(DbSql *sql, Db *db, const DbColumn *column, const char *symbol, Date day)
{
    char start[SPELLING_ROOM], end[SPELLING_ROOM];
    *spell_timestamp(start, day * MICROS_PER_DAY, false) = '\0';
    *spell_timestamp(end, (day + 1) * MICROS_PER_DAY, false) = '\0';
    if (g_str_equal(symbol, "=") || g_str_equal(symbol, "<>")) {
        db_sql_add(sql, *symbol == '=' ? "(" : "NOT (");
        add_comparison(sql, db, column, ">=", start);
        db_sql_add(sql, " AND ");
        add_comparison(sql, db, column, "<", end);
        db_sql_add(sql, ")");
    } else {
        bool is_at_end = g_str_equal(symbol, ">") || g_str_equal(symbol, "<=");
        add_comparison(sql, db, column, *symbol == '>' ? ">=" : "<", is_at_end ? end : start);
    }
}

/* MySQL and SQLite would quietly match nothing. */
static bool check_value(const DbColumn *column, const char *value, GError **error)
{
    DbCell cell;
    DbColumn widest = {.kind =
                           column->kind == DB_DATE || column->kind == DB_BOOLEAN ? column->kind : DB_FLOAT};
    if (!*value || column->kind == DB_TEXT || column->kind == DB_BINARY || db_kind_has_time(column->kind) ||
        read_cell(&widest, value, strlen(value), &cell))
        return true;
    error_set(error, DAYBOOK_ERROR_USAGE, "--where: \"%s\" is no value for the column %s", value,
              column->name);
    return error_hint(error, "write a date as 2026-12-30; for SQL, put spaces around the test");
}

static void add_test(DbSql *sql, Db *db, const ColumnPair *pair, const DbColumn *column, const BareTest *test)
{
    Date day;
    DbCell truth;
    bool is_not = g_str_equal(test->symbol, "<>");
    bool is_moment =
        pair ? pair->likeness == LIKE_MOMENT && column->kind != DB_DATE : db_kind_has_time(column->kind);
    if (!*test->value || is_not) {
        db_sql_add_name(sql, db, column->name);
        db_sql_add(sql, *test->value ? " IS NULL OR " : is_not ? " IS NOT NULL" : " IS NULL");
    }
    if (!*test->value)
        return;
    if (is_moment && date_parse(test->value, strlen(test->value), &day))
        add_day_test(sql, db, column, test->symbol, day);
    else if ((column->kind == DB_BOOLEAN || (pair && pair->has_boolean && !pair->has_text)) &&
             read_cell(&(DbColumn){.kind = DB_BOOLEAN}, test->value, strlen(test->value), &truth))
        add_comparison(sql, db, column, test->symbol,
                       column->kind == DB_BOOLEAN ? (truth.number ? "true" : "false")
                                                  : (truth.number ? "1" : "0"));
    else
        add_comparison(sql, db, column, test->symbol, test->value);
}

static bool add_bare(DbSql *sql, const Pairing *pairing, Side side, Db *db, const BareTest *test,
                     GError **error)
{
    int at = shape_need_column(pairing->shape[side], test->name, error);
    if (at < 0)
        return false;
    const DbColumn *column = DB_COLUMN(pairing->shape[side]->columns, at);
    int paired = pairing_find(pairing, side, column->name);
    const ColumnPair *pair = paired < 0 ? NULL : COLUMN_PAIR(pairing, paired);
    if (!(pair && pair->has_boolean && column->kind != DB_BOOLEAN) &&
        !check_value(column, test->value, error))
        return false;
    add_test(sql, db, pair, column, test);
    return true;
}

static bool are_alternatives(const BareTest *test, const BareTest *other)
{
    return test->name && other->name && g_ascii_strcasecmp(test->name, other->name) == 0 &&
           *test->symbol == '=' && *other->symbol == '=';
}

static bool add_users(DbSql *sql, Db *db, const char *condition, GError **error)
{
    g_autoptr(DbSql) users = db_sql_of_user(db, condition, NULL, 0, error);
    if (users)
        db_sql_add_sql(sql, users);
    return users != NULL;
}

DbSql *row_filter_sql(char *const *conditions, const Pairing *pairing, Side side, Db *db, GError **error)
{
    g_autoptr(DbSql) sql = db_sql_new("");
    guint count = g_strv_length((char **)conditions);
    g_autofree bool *is_done = g_new0(bool, count);
    for (guint i = 0; i < count; i++) {
        if (is_done[i])
            continue;
        g_auto(BareTest) test = bare_test_read(conditions[i]);
        db_sql_add(sql, i ? " AND (" : "(");
        if (!(test.name ? add_bare(sql, pairing, side, db, &test, error)
                        : add_users(sql, db, conditions[i], error)))
            return NULL;
        for (guint k = i + 1; k < count; k++) {
            g_auto(BareTest) other = bare_test_read(conditions[k]);
            if (!are_alternatives(&test, &other))
                continue;
            is_done[k] = true;
            db_sql_add(sql, " OR ");
            if (!add_bare(sql, pairing, side, db, &other, error))
                return NULL;
        }
        db_sql_add(sql, "\n)");
    }
    return g_steal_pointer(&sql);
}

bool row_filter_is_of_key(char *const *conditions, const Pairing *pairing)
{
    for (; *conditions; conditions++) {
        g_auto(BareTest) test = bare_test_read(*conditions);
        int at = test.name ? db_columns_find(pairing->columns[SIDE_SOURCE], test.name) : -1;
        if (pairing->has_key && (at < 0 || (guint)at >= pairing->n_key))
            return false;
    }
    return true;
}

char *row_filter_lacks(char *const *conditions, const Shape *shape)
{
    for (; *conditions; conditions++) {
        g_auto(BareTest) test = bare_test_read(*conditions);
        if (test.name && db_columns_find(shape->columns, test.name) < 0)
            return g_steal_pointer(&test.name);
    }
    return NULL;
}
