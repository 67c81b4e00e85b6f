/* Writes and runs a queue's SQL. Triggers can have no parameters, so it is all text. */
#include "replica/capture/queue/queue.h"

char *queue_literal(const Queue *queue, const char *text)
{
    GString *literal = g_string_new(text);
    bool escapes = queue->db->dialect.backslash_escapes;
    bool is_marked = queue->db->dialect.dollar_quotes && strchr(literal->str, '\\');
    if (escapes || is_marked)
        g_string_replace(literal, "\\", "\\\\", 0);
    g_string_replace(literal, "'", "''", 0);
    g_string_prepend(literal, is_marked ? "E'" : queue->dialect == &queue_sql_server ? "N'" : "'");
    return g_string_free(g_string_append_c(literal, '\''), false);
}

char *queue_key(const Queue *queue, const QueueTable *table, guint index)
{
    const Shape *shape = table->of->shape;
    return db_quote_name(queue->db, DB_COLUMN(shape->columns, SHAPE_KEY(shape, index))->name);
}

static char *join(const GPtrArray *texts, const char *between)
{
    GString *all = g_string_new(NULL);
    for (guint i = 0; i < texts->len; i++)
        g_string_append_printf(all, "%s%s", i ? between : "", (const char *)texts->pdata[i]);
    return g_string_free(all, false);
}

char *queue_join(GPtrArray *texts, const char *between)
{
    char *all = join(texts, between);
    g_ptr_array_set_free_func(texts, g_free);
    g_ptr_array_unref(texts);
    return all;
}

static char *table_word(const Queue *queue, const QueueTable *table, const char *word)
{
    const Shape *shape = table->of->shape;
    if (g_str_equal(word, "stem"))
        return g_strconcat(queue->spec->name, "_", table->tag, NULL);
    if (g_str_equal(word, "stored"))
        return join(table->stored, ", ");
    return g_strdup(g_str_equal(word, "table")    ? shape->quoted
                    : g_str_equal(word, "schema") ? shape->schema
                    : g_str_equal(word, "bare")   ? shape->table
                    : g_str_equal(word, "tag")    ? table->tag
                                                  : NULL);
}

static char *text_of(const Queue *queue, const QueueTable *table, const GPtrArray *pairs, const char *word)
{
    for (guint i = 0; i < pairs->len; i += 2)
        if (g_str_equal(word, pairs->pdata[i]))
            return g_strdup(pairs->pdata[i + 1]);
    const char *text = g_str_equal(word, "queue")  ? queue->quoted
                       : g_str_equal(word, "name") ? queue->spec->name
                       : g_str_equal(word, "home") ? queue->home
                                                   : NULL;
    return text || !table ? g_strdup(text) : table_word(queue, table, word);
}

char *queue_fill(const Queue *queue, const QueueTable *table, const char *template, ...)
{
    g_autoptr(GPtrArray) pairs = g_ptr_array_new();
    va_list arguments;
    va_start(arguments, template);
    for (char *word; (word = va_arg(arguments, char *));) {
        g_ptr_array_add(pairs, word);
        g_ptr_array_add(pairs, va_arg(arguments, char *));
    }
    va_end(arguments);
    GString *filled = g_string_new(NULL);
    for (const char *open; (open = strchr(template, '{')); template = strchr(open, '}') + 1) {
        size_t quotes = open[1] == '\'' || open[1] == '"';
        g_autofree char *word = g_strndup(open + 1 + quotes, strcspn(open + 1, "}") - 2 * quotes);
        g_autofree char *text = text_of(queue, table, pairs, word);
        g_autofree char *quoted = !quotes           ? NULL
                                  : open[1] == '\'' ? queue_literal(queue, text)
                                                    : db_quote_name(queue->db, text ? text : "");
        g_string_append_len(filled, template, open - template);
        g_string_append(filled, quoted ? quoted : text ? text : "");
    }
    return g_string_free(g_string_append(filled, template), false);
}

char *queue_each_key(const Queue *queue, const QueueTable *table, const char *each, const char *between)
{
    GPtrArray *texts = g_ptr_array_new();
    for (guint i = 0; i < table->of->shape->key->len; i++) {
        g_autofree char *key = queue_key(queue, table, i);
        g_autofree char *number = g_strdup_printf("%u", i + 1);
        g_ptr_array_add(texts, queue_fill(queue, table, each, "key", key, "n", number, NULL));
    }
    return queue_join(texts, between);
}

const KeyForm *queue_key_form(const KeyForm *forms, const QueueTable *table, guint index)
{
    const Shape *shape = table->of->shape;
    g_autofree char *declared = g_strdup(SHAPE_DETAIL(shape, SHAPE_KEY(shape, index))->declared);
    declared[strcspn(declared, "'")] = '\0'; /* labels may hold any word */
    while (!g_regex_match_simple(forms->type, declared, G_REGEX_CASELESS, 0))
        forms++;
    return forms;
}

char *queue_noted_key(const Queue *queue, const QueueTable *table, const KeyForm *forms, const char *row,
                      const char *around)
{
    GPtrArray *texts = g_ptr_array_new();
    for (guint i = 0; i < table->columns->len; i++) {
        g_autofree char *key = queue_key(queue, table, i);
        g_autofree char *value = g_strconcat(row, ".", key, NULL);
        g_autofree char *noted =
            queue_fill(queue, table, queue_key_form(forms, table, i)->noted, "v", value, NULL);
        g_ptr_array_add(texts, queue_fill(queue, table, around, "v", noted, NULL));
    }
    return queue_join(texts, ", ");
}

bool queue_note_busy(GError **error)
{
    if (error && *error &&
        g_regex_match_simple(
            "lock (wait |request )?time ?out|deadlock|is locked|resource busy|definition has changed",
            (*error)->message, G_REGEX_CASELESS, 0))
        (*error)->code = DAYBOOK_ERROR_BUSY;
    return false;
}

bool queue_run(Db *db, char *statement, GError **error)
{
    g_autofree char *taken = statement;
    return db_run_text(db, taken, error) || queue_note_busy(error);
}

GPtrArray *queue_ask(Db *db, char *query, GError **error)
{
    g_autofree char *taken = query;
    GPtrArray *rows = db_ask_text(db, taken, error);
    if (!rows)
        queue_note_busy(error);
    return rows;
}
