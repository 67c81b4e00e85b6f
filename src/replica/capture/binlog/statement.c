#include "replica/capture/binlog/statement.h"

#include "replica/capture/binlog/tokens.h"

/* Only a change of a table is read to its end, and that has few tokens beside an INSERT's. */
enum {
    HEAD_TOKENS = 256
};

struct LoggedStatement {
    const LoggedSql *sql;
    GArray *tokens;
};

static bool is_word(const LoggedStatement *statement, size_t at, const char *words)
{
    return sql_token_is(statement->tokens, at, words);
}

/* Returns the place after any of those words. */
static size_t skip_words(const LoggedStatement *statement, size_t at, const char *words)
{
    while (is_word(statement, at, words))
        at++;
    return at;
}

static bool has_word(const LoggedStatement *statement, size_t at, size_t end, const char *words)
{
    while (at < end && !is_word(statement, at, words))
        at++;
    return at < end;
}

/* MariaDB's SET STATEMENT name = value FOR statement. */
static void drop_settings(LoggedStatement *statement)
{
    if (!is_word(statement, 0, "SET") || !is_word(statement, 1, "STATEMENT"))
        return;
    guint count = 1;
    while (count < statement->tokens->len && !is_word(statement, count - 1, "FOR"))
        count++;
    g_array_remove_range(statement->tokens, 0, count);
}

LoggedStatement *logged_statement_read(const LoggedSql *sql)
{
    LoggedStatement *statement = g_new(LoggedStatement, 1);
    *statement = (LoggedStatement){sql, sql_tokens_read(sql, HEAD_TOKENS)};
    if (is_word(statement, 0, "ALTER DROP RENAME SET")) {
        g_array_unref(statement->tokens);
        statement->tokens = sql_tokens_read(sql, SIZE_MAX);
    }
    drop_settings(statement);
    return statement;
}

void logged_statement_free(LoggedStatement *statement)
{
    g_array_unref(statement->tokens);
    g_free(statement);
}

StatementRole logged_statement_role(const LoggedStatement *statement)
{
    if (is_word(statement, 0, "BEGIN"))
        return STATEMENT_BEGIN;
    if (is_word(statement, 0, "COMMIT"))
        return STATEMENT_COMMIT;
    if (is_word(statement, 0, "SAVEPOINT"))
        return STATEMENT_SAVEPOINT;
    if (is_word(statement, 0, "ROLLBACK"))
        return is_word(statement, 1, "TO") ? STATEMENT_ROLLBACK_TO : STATEMENT_ROLLBACK;
    if (!is_word(statement, 0, "XA"))
        return STATEMENT_OTHER;
    if (is_word(statement, 1, "COMMIT"))
        return is_word(statement, statement->tokens->len - 1, "PHASE") ? STATEMENT_COMMIT
                                                                       : STATEMENT_XA_COMMIT;
    if (is_word(statement, 1, "ROLLBACK"))
        return STATEMENT_XA_ROLLBACK;
    return is_word(statement, 1, "START BEGIN") ? STATEMENT_BEGIN : STATEMENT_XA_END;
}

char *logged_statement_subject(const LoggedStatement *statement)
{
    g_autoptr(GString) subject = g_string_new(NULL);
    for (guint at = is_word(statement, 0, "SAVEPOINT") ? 1 : 2; at < statement->tokens->len; at++)
        g_string_append(subject, SQL_TOKEN(statement->tokens, at)->text);
    return g_utf8_strdown(subject->str, -1);
}

static const char *name_at(const LoggedStatement *statement, size_t at)
{
    bool is_name = at < statement->tokens->len && SQL_TOKEN(statement->tokens, at)->kind != SQL_STRING;
    return is_name ? SQL_TOKEN(statement->tokens, at)->text : "";
}

static bool is_same_name(const char *a, const char *b, bool ignores_case)
{
    if (!ignores_case)
        return g_str_equal(a, b);
    g_autofree char *lower_a = g_utf8_strdown(a, -1), *lower_b = g_utf8_strdown(b, -1);
    return g_str_equal(lower_a, lower_b);
}

static size_t after_name(const LoggedStatement *statement, size_t at)
{
    return at + (is_word(statement, at + 1, ".") ? 3 : 1);
}

static const char *schema_at(const LoggedStatement *statement, size_t at)
{
    return is_word(statement, at + 1, ".") ? name_at(statement, at) : statement->sql->schema;
}

static bool names_table(const LoggedStatement *statement, size_t at, const Shape *shape)
{
    bool ignores_case = statement->sql->ignores_case;
    return is_same_name(name_at(statement, after_name(statement, at) - 1), shape->table, ignores_case) &&
           is_same_name(schema_at(statement, at), shape->schema, ignores_case);
}

/* Whether the table is named straight after one of those words. */
static bool names_after(const LoggedStatement *statement, const char *words, const Shape *shape)
{
    for (size_t at = 0; at < statement->tokens->len; at++)
        if (is_word(statement, at, words) && names_table(statement, at + 1, shape))
            return true;
    return false;
}

static bool names_column(const LoggedStatement *statement, size_t at, const Shape *shape)
{
    for (guint i = 0; i < shape->columns->len; i++)
        if (is_same_name(name_at(statement, at), DB_COLUMN(shape->columns, i)->name, true))
            return true;
    return false;
}

static size_t end_of_clause(const LoggedStatement *statement, size_t at)
{
    for (int depth = 0; at < statement->tokens->len && (depth > 0 || !is_word(statement, at, ",")); at++)
        depth += is_word(statement, at, "(") - is_word(statement, at, ")");
    return at;
}

/* Whether one clause of ALTER TABLE may change rows, or values of the Shape's columns. */
static bool rewrites(const LoggedStatement *statement, size_t at, size_t end, const Shape *shape)
{
    if (has_word(statement, at, end, "VERSIONING"))
        return true;
    if (is_word(statement, at, "ADD")) /* after this, changes may bypass the binlog */
        return has_word(statement, at, end, "CASCADE") ||
               (has_word(statement, at, end, "REFERENCES") && has_word(statement, at, end, "SET"));
    if (is_word(statement, at, "DROP RENAME") &&
        is_word(statement, at + 1, "INDEX KEY FOREIGN CONSTRAINT CHECK PRIMARY"))
        return false;
    if (is_word(statement, at, "DROP") && is_word(statement, at + 1, "PARTITION"))
        return true;
    size_t name = skip_words(statement, at + 1, "COLUMN IF EXISTS");
    if (is_word(statement, at, "DROP MODIFY"))
        return names_column(statement, name, shape);
    if (is_word(statement, at, "CHANGE"))
        return names_column(statement, name, shape) || names_column(statement, name + 1, shape);
    if (is_word(statement, at, "RENAME") && is_word(statement, at + 1, "COLUMN"))
        return names_column(statement, name, shape) || names_column(statement, name + 2, shape);
    if (has_word(statement, at, end, "ENGINE"))
        return !has_word(statement, at, end, "INNODB");
    return !is_word(
        statement, at,
        "ALTER ALGORITHM LOCK COMMENT AUTO_INCREMENT FORCE ENABLE DISABLE ROW_FORMAT KEY_BLOCK_SIZE "
        "DEFAULT CHARACTER CHARSET COLLATE STATS_PERSISTENT STATS_AUTO_RECALC STATS_SAMPLE_PAGES "
        "ANALYZE OPTIMIZE REBUILD REORGANIZE COALESCE REMOVE PARTITION");
}

static NoteKind effect_of_alter(const LoggedStatement *statement, const Shape *shape)
{
    size_t at = skip_words(statement, 1, "ONLINE IGNORE");
    if (!is_word(statement, at, "TABLE"))
        return NOTE_END;
    bool drops_duplicates = has_word(statement, 1, at, "IGNORE");
    at = skip_words(statement, at + 1, "IF EXISTS");
    if (!names_table(statement, at, shape)) /* RENAME TO it, or EXCHANGE PARTITION WITH TABLE it */
        return names_after(statement, "RENAME TO AS TABLE", shape) ? NOTE_REWRITTEN : NOTE_END;
    at = skip_words(statement, after_name(statement, at), "NOWAIT");
    at += is_word(statement, at, "WAIT") ? 2 : 0;
    for (size_t end; at < statement->tokens->len; at = end + 1) {
        end = end_of_clause(statement, at);
        if (drops_duplicates || rewrites(statement, at, end, shape))
            return NOTE_REWRITTEN;
    }
    return NOTE_ALTERED;
}

/* CREATE, DROP and RENAME. */
static NoteKind effect_of_replacing(const LoggedStatement *statement, const Shape *shape)
{
    size_t kind = skip_words(statement, 1, "OR REPLACE"),
           name = skip_words(statement, kind + 1, "IF NOT EXISTS");
    bool is_created = is_word(statement, 0, "CREATE"), is_hit = false;
    if (is_word(statement, kind, "DATABASE SCHEMA"))
        is_hit = is_same_name(name_at(statement, name), shape->schema, statement->sql->ignores_case);
    else if (is_word(statement, kind, "TABLE TABLES"))
        is_hit =
            names_table(statement, name, shape) || (!is_created && names_after(statement, ", TO", shape));
    if (!is_hit)
        return NOTE_END;
    /* MySQL logs CREATE TABLE IF NOT EXISTS even if it does nothing. */
    return is_created && has_word(statement, kind, name, "NOT") ? NOTE_ALTERED : NOTE_REWRITTEN;
}

/* Through triggers, views and functions, a write can reach any table. Hosted servers log writes to tables of
 * their own as statements, every few minutes. */
static NoteKind effect_of_write(const LoggedStatement *statement)
{
    size_t name = skip_words(statement, 1, "LOW_PRIORITY HIGH_PRIORITY DELAYED QUICK IGNORE INTO FROM");
    bool is_servers_own = is_word(statement, 0, "INSERT REPLACE UPDATE DELETE") &&
                          g_str_equal(schema_at(statement, name), "mysql");
    return is_servers_own ? NOTE_END : NOTE_REWRITTEN;
}

NoteKind logged_statement_effect(const LoggedStatement *statement, const Shape *shape)
{
    if (is_word(statement, 0, "TRUNCATE")) {
        if (!names_table(statement, skip_words(statement, 1, "TABLE"), shape))
            return NOTE_END;
        /* A temporary table may hide one of the same name. */
        return statement->sql->uses_temporary ? NOTE_REWRITTEN : NOTE_TRUNCATE;
    }
    if (is_word(statement, 0, "ALTER"))
        return effect_of_alter(statement, shape);
    if (is_word(statement, 0, "CREATE DROP RENAME"))
        return effect_of_replacing(statement, shape);
    if (statement->tokens->len == 0 ||
        is_word(statement, 0, "GRANT REVOKE SET FLUSH ANALYZE OPTIMIZE REPAIR INSTALL UNINSTALL RELEASE"))
        return NOTE_END;
    return effect_of_write(statement);
}
