#include "sources/extract/relation.h"

#include "model/names.h"
#include "sources/driver.h"
#include "sources/extract/user_sql.h"

void relation_free(Relation *relation)
{
    g_free(relation->name);
    g_free(relation->split);
    g_free(relation->whole_because);
    g_clear_pointer(&relation->table, db_table_free);
    g_clear_pointer(&relation->query, db_sql_free);
    g_clear_pointer(&relation->filter, db_sql_free);
    g_clear_pointer(&relation->chosen, g_array_unref);
    g_clear_pointer(&relation->columns, g_array_unref);
    g_free(relation);
}

static bool open_table(Relation *relation, Db *db, const char *name, GError **error)
{
    relation->name = g_strdup(name);
    relation->is_plain = true;
    relation->table = db_find_table(db, name, error);
    if (!relation->table)
        return false;
    g_autoptr(DbSql) all = db_sql_new("SELECT *");
    for (char **hidden = relation->table->hidden; hidden && *hidden; hidden++) {
        db_sql_add(all, ", ");
        db_sql_add_name(all, db, *hidden);
    }
    db_sql_add(all, " FROM ");
    relation_add_from(all, relation);
    relation->columns = db_describe(db, all, error);
    return relation->columns != NULL;
}

static bool check_names_differ(const GArray *columns, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < columns->len; i++) {
        char *name = DB_COLUMN(columns, i)->name;
        if (g_hash_table_add(seen, name))
            continue;
        error_set(error, DAYBOOK_ERROR_QUERY, "the query has two columns named %s", quoted(name).text);
        return error_hint(error, "give one of them another name with AS");
    }
    return true;
}

static bool needs_utc(const Relation *relation, const Db *db, const DbColumn *column)
{
    return relation->query && column->kind == DB_INSTANT && db->driver->add_in_utc;
}

static bool any_needs_utc(const Relation *relation, const Db *db)
{
    for (guint i = 0; i < relation->columns->len; i++)
        if (needs_utc(relation, db, DB_COLUMN(relation->columns, i)))
            return true;
    return false;
}

static bool open_query(Relation *relation, Db *db, const RelationRequest *request, GError **error)
{
    relation->name = g_strdup("the query");
    SqlTraits traits = db_sql_traits(&db->dialect, request->sql);
    relation->is_plain = traits.is_plain;
    if (traits.unsteady)
        relation->whole_because =
            g_strdup_printf("it has %s, so each connection might see other rows", traits.unsteady);
    else if (traits.is_ordered && !request->in_order)
        relation->whole_because = g_strdup("it has an ORDER BY");
    relation->query = db_sql_of_user(db, request->sql, request->parameters, request->n_parameters, error);
    relation->columns = relation->query ? db_describe(db, relation->query, error) : NULL;
    if (!relation->columns)
        return false;
    /* It will be a subquery, whose order MariaDB keeps only under a limit. */
    if (traits.is_ordered && !traits.is_limited && any_needs_utc(relation, db))
        db_sql_add(relation->query, " LIMIT 18446744073709551615");
    return check_names_differ(relation->columns, error);
}

static bool is_shown(const char *name, void *hidden)
{
    return !g_strv_contains(hidden, name);
}

Relation *relation_open(Db *db, const RelationRequest *request, GError **error)
{
    g_autoptr(Relation) relation = g_new0(Relation, 1);
    relation->split = g_strdup(request->split);
    relation->in_order = request->in_order;
    if (!(request->table ? open_table(relation, db, request->table, error)
                         : open_query(relation, db, request, error)))
        return NULL;
    relation->chosen = g_array_ref(relation->columns);
    if (relation->table && relation->table->hidden)
        relation_choose(relation, is_shown, relation->table->hidden);
    return g_steal_pointer(&relation);
}

void relation_choose(Relation *relation, bool (*is_wanted)(const char *name, void *data), void *data)
{
    /* It borrows the names. */
    g_autoptr(GArray) chosen = g_array_new(false, false, sizeof(DbColumn));
    for (guint i = 0; i < relation->columns->len; i++)
        if (is_wanted(DB_COLUMN(relation->columns, i)->name, data))
            g_array_append_vals(chosen, DB_COLUMN(relation->columns, i), 1);
    g_array_unref(relation->chosen);
    relation->chosen = g_array_ref(chosen->len ? chosen : relation->columns);
}

static void add_conjunct(DbSql *sql, const char *before, const DbSql *condition)
{
    db_sql_add(sql, before);
    db_sql_add(sql, "(");
    db_sql_add_sql(sql, condition);
    db_sql_add(sql, ")");
}

void relation_narrow(Relation *relation, DbSql *condition)
{
    g_autoptr(DbSql) taken = condition;
    bool is_first = !relation->filter;
    if (is_first)
        relation->filter = db_sql_new("");
    add_conjunct(relation->filter, is_first ? "" : " AND ", taken);
}

void relation_add_from(DbSql *sql, const Relation *relation)
{
    if (relation->table) {
        db_sql_add(sql, relation->table->name);
        return;
    }
    add_conjunct(sql, "", relation->query);
    db_sql_add(sql, " q");
}

void relation_add_where(DbSql *sql, const Relation *relation, const DbSql *condition)
{
    if (relation->filter) {
        db_sql_add(sql, " WHERE ");
        db_sql_add_sql(sql, relation->filter);
    }
    if (condition)
        add_conjunct(sql, relation->filter ? " AND " : " WHERE ", condition);
}

DbSql *relation_select(const Relation *relation, const Db *db, const DbSql *condition)
{
    DbSql *sql = db_sql_new("");
    /* Some databases drop a subquery's order, or refuse its WITH. */
    if (relation->query && !condition && !relation->filter && !relation->in_order &&
        relation->chosen->len == relation->columns->len && !any_needs_utc(relation, db)) {
        db_sql_add_sql(sql, relation->query);
        return sql;
    }
    for (guint i = 0; i < relation->chosen->len; i++) {
        db_sql_add(sql, i ? ", " : "SELECT ");
        const DbColumn *column = DB_COLUMN(relation->chosen, i);
        if (needs_utc(relation, db, column)) {
            db->driver->add_in_utc(sql, db, column->name);
            db_sql_add(sql, " AS ");
        }
        db_sql_add_name(sql, db, column->name);
    }
    db_sql_add(sql, " FROM ");
    relation_add_from(sql, relation);
    relation_add_where(sql, relation, condition);
    return sql;
}
