/* A queue in SQLite. Its columns have no type, so they hold keys just as they are.
 *
 * REPLACE deletes the rows that are in a new one's way, and fires no trigger for that unless the writer has
 * set recursive_triggers. So before each write, the rows that have its values in any unique index are noted.
 */
#include "replica/capture/queue/queue.h"

/* A literal, a quoted name, a comment, or any one character. */
#define TOKEN "(?s)'[^']*'|\"[^\"]*\"|`[^`]*`|\\[[^]]*\\]|--[^\\n]*|/\\*.*?(?:\\*/|$)|."

/* The terms of a CREATE INDEX, and after them all that follows their bracket. Comments are left out. */
static GPtrArray *split_index(const char *statement)
{
    GPtrArray *parts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GRegex) tokens = g_regex_new(TOKEN, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(GString) part = g_string_new(NULL);
    int depth = 0;
    bool is_past = false;
    for (g_regex_match(tokens, statement, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *token = g_match_info_fetch(match, 0);
        bool ends_term = !is_past && depth == 1 && (*token == ',' || *token == ')');
        if (ends_term)
            g_ptr_array_add(parts, g_strdup(part->str));
        if (ends_term || (!is_past && depth == 0))
            g_string_truncate(part, 0);
        else
            g_string_append(part, token[1] && strchr("-/", *token) ? " " : token);
        is_past |= ends_term && *token == ')';
        depth += (*token == '(') - (*token == ')');
    }
    g_ptr_array_add(parts, g_strdup(part->str));
    return parts;
}

static char *without(const char *text, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(regex, text, -1, 0, "", 0, NULL);
}

/* The expression's value for the row NEW. Only the columns that it names are mentioned, since SQLite refuses
 * to drop one that a trigger does. */
static char *of_new_row(const Queue *queue, const char *expression, const GPtrArray *columns)
{
    GPtrArray *named = g_ptr_array_new();
    g_ptr_array_add(named, g_strdup("1"));
    for (guint i = 0; i < columns->len; i++) {
        g_autofree char *literal = g_regex_escape_string(DB_ANSWER(columns, i, 0), -1);
        g_autofree char *word = g_strdup_printf("(?<!\\w)%s(?!\\w)", literal);
        if (g_regex_match_simple(word, expression, G_REGEX_CASELESS, 0) || strpbrk(literal, "\"`"))
            g_ptr_array_add(named, queue_fill(queue, NULL, "NEW.{\"c\"} AS {\"c\"}", "c",
                                              DB_ANSWER(columns, i, 0), NULL));
    }
    g_autofree char *row = queue_join(named, ", ");
    return g_strdup_printf("(SELECT %s FROM (SELECT %s))", expression, row);
}

/* A row for each term of each unique index. */
enum {
    INDEX,
    STATEMENT,
    COLUMN,
    COLLATION
};

/* The condition for the rows that clash with NEW in the index that begins at `*row`, which it moves past
 * that. */
static char *clash_in_index(const Queue *queue, const GPtrArray *terms, guint *row, const GPtrArray *columns)
{
    const char *index = DB_ANSWER(terms, *row, INDEX), *statement = DB_ANSWER(terms, *row, STATEMENT);
    g_autoptr(GPtrArray) written = split_index(statement ? statement : "");
    GPtrArray *conditions = g_ptr_array_new();
    for (guint i = 0; *row < terms->len && g_str_equal(DB_ANSWER(terms, *row, INDEX), index); ++*row, i++) {
        const char *column = DB_ANSWER(terms, *row, COLUMN);
        g_autofree char *term = column
                                    ? db_quote_name(queue->db, column)
                                    : without(written->pdata[MIN(i, written->len - 1)], "\\b(ASC|DESC)\\s*$");
        g_autofree char *value = column ? g_strconcat("NEW.", term, NULL) : of_new_row(queue, term, columns);
        g_ptr_array_add(conditions,
                        queue_fill(queue, NULL, "({term}) COLLATE {\"collation\"} = {value}", "term", term,
                                   "collation", DB_ANSWER(terms, *row, COLLATION), "value", value, NULL));
    }
    g_autofree char *where = g_strstrip(without(written->pdata[written->len - 1], "^\\s*WHERE"));
    if (*where)
        g_ptr_array_add(conditions, g_strdup_printf("(%s)", where));
    return queue_join(conditions, " AND ");
}

static char *note_where(const Queue *queue, const QueueTable *table, const char *condition)
{
    g_autofree char *stored = queue_each_key(queue, table, "k{n}", ", ");
    g_autofree char *keys = queue_each_key(queue, table, "{key}", ", ");
    return queue_fill(
        queue, table,
        "  INSERT INTO {queue} (tag, {into}) SELECT \1, {keys} FROM {table} WHERE {condition} AND \2;\n",
        "into", stored, "keys", keys, "condition", condition, NULL);
}

/* The statements that note clashing rows, with \1 for the tag, which depends on them, and \2 for a condition.
 */
static bool read_extra(const Queue *queue, QueueTable *table, GError **error)
{
    static const char TERMS[] =
        "SELECT l.name, (SELECT sql FROM sqlite_schema WHERE type = 'index' AND name = l.name), c.name, "
        "c.coll, c.seqno"
        " FROM pragma_index_list({'bare'}) l, pragma_index_xinfo(l.name) c WHERE l.\"unique\" AND c.key"
        " UNION ALL SELECT '', NULL, '_rowid_', 'BINARY', 0 FROM pragma_table_list({'bare'}) WHERE NOT wr "
        "ORDER BY 1, 5";
    g_autoptr(GPtrArray) terms = queue_ask(queue->db, queue_fill(queue, table, TERMS, NULL), error);
    g_autoptr(GPtrArray) columns =
        terms ? queue_ask(queue->db,
                          queue_fill(queue, table, "SELECT name FROM pragma_table_xinfo({'bare'})", NULL),
                          error)
              : NULL;
    if (!columns)
        return false;
    GPtrArray *notes = g_ptr_array_new();
    for (guint row = 0; row < terms->len;) {
        g_autofree char *condition = clash_in_index(queue, terms, &row, columns);
        g_ptr_array_add(notes, note_where(queue, table, condition));
    }
    table->extra = queue_join(notes, "");
    return true;
}

static char *note_clashes(const Queue *queue, const QueueTable *table, const char *condition)
{
    GString *notes = g_string_new(table->extra);
    g_autofree char *tag = queue_literal(queue, table->tag);
    g_string_replace(notes, "\1", tag, 0);
    g_string_replace(notes, "\2", condition, 0);
    return g_string_free(notes, false);
}

#define NOTE "  INSERT INTO {queue} (tag, {stored}) SELECT {'tag'}, "

/* A table with triggers is also kept from the shortcut that empties it without firing any. */
static void add_triggers(const Queue *queue, const QueueTable *table, GPtrArray *statements)
{
    static const char *const TRIGGERS[] = {
        "CREATE TRIGGER {stem}i AFTER INSERT ON {table} BEGIN\n" NOTE "{new};\nEND",
        "CREATE TRIGGER {stem}u AFTER UPDATE ON {table} BEGIN\n" NOTE "{new};\n" NOTE
        "{old} WHERE {moved};\nEND",
        "CREATE TRIGGER {stem}d AFTER DELETE ON {table} BEGIN\n" NOTE "{old};\nEND",
        "CREATE TRIGGER {stem}j BEFORE INSERT ON {table} BEGIN\n{any}END",
        "CREATE TRIGGER {stem}v BEFORE UPDATE ON {table} BEGIN\n{others}END",
    };
    g_autofree char *old = queue_each_key(queue, table, "OLD.{key}", ", ");
    g_autofree char *new = queue_each_key(queue, table, "NEW.{key}", ", ");
    g_autofree char *moved =
        queue_each_key(queue, table, "OLD.{key} IS NOT NEW.{key} COLLATE BINARY", " OR ");
    g_autofree char *differs = queue_each_key(queue, table, "{key} IS NOT OLD.{key} COLLATE BINARY", " OR ");
    g_autofree char *is_other = g_strdup_printf("(%s)", differs);
    g_autofree char *any = note_clashes(queue, table, "1");
    g_autofree char *others = note_clashes(queue, table, is_other);
    for (size_t i = 0; i < G_N_ELEMENTS(TRIGGERS); i++)
        g_ptr_array_add(statements, queue_fill(queue, table, TRIGGERS[i], "old", old, "new", new, "moved",
                                               moved, "any", any, "others", others, NULL));
}

static bool type_keys(const Queue *queue G_GNUC_UNUSED, QueueTable *table, GError **error G_GNUC_UNUSED)
{
    for (guint i = 0; i < table->columns->len; i++)
        g_ptr_array_add(table->typed, g_strdup_printf("q.k%u", i + 1));
    return true;
}

const QueueDialect queue_sqlite = {
    .exists = "SELECT 1 FROM sqlite_schema WHERE type = 'table' AND name = {'name'}",
    .key_type = "",
    /* The constraint is there for its index, which so comes and goes with the table. */
    .create = {"CREATE TABLE {queue} (id INTEGER PRIMARY KEY, tag TEXT, {columns}, UNIQUE (tag, id))"},
    .triggers = "SELECT NULL, tbl_name, name, 1 FROM sqlite_schema WHERE type = 'trigger'",
    .letters = "iudjv",
    .drop_trigger = "DROP TRIGGER IF EXISTS {trigger}",
    .faults = "SELECT 'the file is not in WAL mode, so writers must wait while daybook reads',"
              " 'PRAGMA journal_mode = WAL;', 1 FROM pragma_journal_mode WHERE journal_mode <> 'wal'",
    .table_faults = "SELECT 'is no plain table, so it can have no triggers', 'take it out of `tables`', 0"
                    " FROM pragma_table_list({'bare'}) WHERE type <> 'table'",
    .read_extra = read_extra,
    .type_keys = type_keys,
    .add_triggers = add_triggers,
};
