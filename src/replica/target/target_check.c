/* What would keep a table from being made or filled. */
#include "replica/target/target_private.h"

#include "base/text.h"
#include "embedded.h"

typedef struct {
    Target *target;
    const Layout *layout;
    const char *source; /* the table's name there */
    GPtrArray *findings;
} TableCheck;

#define RENAME "give the table another name with `as`"
#define SKIP "leave the column out with `skip`, or rename it in the source"

static bool matches(const char *expression, const char *name)
{
    return expression && g_regex_match_simple(expression, name, 0, 0);
}

static void check_name(const TableCheck *check, const char *name, bool is_column)
{
    const TargetDialect *dialect = check->layout->dialect;
    const char *mend = is_column ? SKIP : RENAME;
    glong length = dialect->counts_characters ? g_utf8_strlen(name, -1) : (glong)strlen(name);
    if (dialect->longest_name && length > dialect->longest_name)
        findings_add(check->findings, check->source, g_strdup(mend),
                     "the name %s is too long: %s allows %d %s", name, dialect->title, dialect->longest_name,
                     dialect->counts_characters ? "characters" : "bytes");
    else if (matches(dialect->bad_name, name) || (is_column && matches(dialect->bad_column, name)))
        findings_add(check->findings, check->source, g_strdup(mend), "%s does not allow the name \"%s\"",
                     dialect->title, name);
}

/* `seen` has the names so far, by their folded forms. */
static void check_case(const TableCheck *check, GHashTable *seen, const char *name, const char *mend)
{
    const TargetDialect *dialect = check->layout->dialect;
    char *folded = dialect->product == PRODUCT_SQLITE ? g_ascii_strdown(name, -1) : text_fold(name);
    const char *other = g_hash_table_lookup(seen, folded);
    if (dialect->ignores_case && other && !g_str_equal(other, name))
        findings_add(check->findings, check->source, g_strdup(mend),
                     "the names %s and %s differ only in case, which %s may ignore", other, name,
                     dialect->title);
    if (other)
        g_free(folded);
    else
        g_hash_table_insert(seen, folded, g_strdup(name));
}

static void check_key_column(const TableCheck *check, guint index)
{
    const LaidColumn *laid = &check->layout->columns[index];
    const DbColumn *column = DB_COLUMN(check->layout->shape->columns, index);
    if (laid->is_cut)
        findings_add(
            check->findings, check->source, g_strdup("if a value may be longer, choose another `key`"),
            "an index of %s fits only %" G_GINT64_FORMAT " %s of the key's column %s, so a longer value "
            "would stop the table",
            check->layout->dialect->title, laid->longest, column->kind == DB_BINARY ? "bytes" : "characters",
            column->name)
            ->is_warning = true;
    if (laid->is_key && column->kind == DB_TEXT && check->layout->dialect->product == PRODUCT_OTHER)
        findings_add(
            check->findings, check->source, g_strdup("give the target a collation that tells a from A"),
            "daybook cannot tell whether the target ignores case in the key's column %s", column->name)
            ->is_warning = true;
}

static void check_names(const TableCheck *check)
{
    const Layout *layout = check->layout;
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    if (layout->schema)
        check_name(check, layout->schema, false);
    check_name(check, layout->name, false);
    check_case(check, check->target->checked, layout->quoted, RENAME);
    for (guint i = 0; i < layout->count; i++) {
        const char *name = DB_COLUMN(layout->shape->columns, i)->name;
        check_name(check, name, true);
        check_case(check, seen, name, SKIP);
        check_key_column(check, i);
    }
}

static bool check_postgres_rights(const TableCheck *check, GError **error)
{
    const Layout *layout = check->layout;
    g_autofree char *schema = target_literal(check->target, layout->schema ? layout->schema : "");
    g_autofree char *name = target_literal(check->target, layout->name);
    const char *query = strchr(replica_target_postgres_rights_sql, '\n') + 1;
    g_autoptr(GPtrArray) rows = target_ask(check->target, PATTERN(query, schema, name), error);
    for (guint i = 0; rows && i < rows->len; i++)
        findings_add(check->findings, check->source, g_strdup(DB_ANSWER(rows, i, 1)), "%s",
                     DB_ANSWER(rows, i, 0));
    return rows != NULL;
}

/* Preparing a statement tries the user's rights, whatever role they come by, before it looks for the table.
 */
static bool is_mysql_denied(const TableCheck *check)
{
    static const char *const probes[] = {"CREATE TABLE $1 (a int)", "CREATE TEMPORARY TABLE $1 (a int)",
                                         "SELECT 1 FROM $1",        "INSERT INTO $1 VALUES ()",
                                         "UPDATE $1 SET a = 1",     "DELETE FROM $1"};
    for (size_t i = 0; i < G_N_ELEMENTS(probes); i++) {
        g_autoptr(GError) failure = NULL;
        g_autofree char *probe = PATTERN(probes[i], check->layout->quoted);
        g_autofree char *literal = target_literal(check->target, probe);
        if (!target_run(check->target, PATTERN("PREPARE daybook_probe FROM $1", literal), &failure) &&
            strstr(failure->message, " denied "))
            return true;
    }
    return false;
}

static bool check_mysql_rights(const TableCheck *check, GError **error)
{
    g_autoptr(GPtrArray) rows = target_ask(check->target,
                                           g_strdup("SELECT DATABASE(), SUBSTRING_INDEX(CURRENT_USER(), '@', "
                                                    "1), SUBSTRING_INDEX(CURRENT_USER(), '@', -1)"),
                                           error);
    if (!rows)
        return false;
    const char *schema = check->layout->schema ? check->layout->schema : DB_ANSWER(rows, 0, 0);
    if (!DB_ANSWER(rows, 0, 0)) {
        findings_add(check->findings, check->source, g_strdup("end the target's URL in /DATABASE"),
                     "the target's URL names no database");
    } else if (is_mysql_denied(check)) {
        g_autofree char *quoted = layout_quote(check->layout->dialect, schema);
        g_autofree char *user = target_literal(check->target, DB_ANSWER(rows, 0, 1));
        g_autofree char *host = target_literal(check->target, DB_ANSWER(rows, 0, 2));
        findings_add(
            check->findings, check->source,
            PATTERN("GRANT SELECT, INSERT, UPDATE, DELETE, CREATE, ALTER, DROP, CREATE TEMPORARY TABLES"
                    " ON $1.* TO $2@$3;",
                    quoted, user, host),
            "%s may not create and write tables in the database %s of the target", DB_ANSWER(rows, 0, 1),
            schema);
    }
    return true;
}

bool target_check(Target *target, const char *table, const Shape *shape, GPtrArray *findings, GError **error)
{
    g_autoptr(Layout) layout = layout_new(target->dialect, table, shape);
    TableCheck check = {target, layout, shape->name, findings};
    check_names(&check);
    if (target->dialect->product == PRODUCT_POSTGRESQL)
        return check_postgres_rights(&check, error);
    return target->dialect->product != PRODUCT_MYSQL || check_mysql_rights(&check, error);
}
