/* Where each table's entries are: in daybook's own queue, or in change tables that the database fills. */
#include "replica/capture/queue/queue.h"

static const QueueDialect *dialect_of(const Db *db)
{
    static const QueueDialect NONE = {0};
    static const struct {
        const char *product;
        const QueueDialect *dialect;
    } KNOWN[] = {{"postgresql", &queue_postgres},
                 {"mysql", &queue_mysql},
                 {"sqlite", &queue_sqlite},
                 {"oracle", &queue_oracle},
                 {"sqlserver", &queue_sql_server}};
    for (size_t i = 0; i < G_N_ELEMENTS(KNOWN); i++)
        if (g_str_equal(db_product(db), KNOWN[i].product))
            return KNOWN[i].dialect;
    return &NONE;
}

void queue_layout_free(Queue *queue)
{
    for (size_t i = 0; i < queue->spec->count; i++) {
        QueueTable *table = &queue->tables[i];
        g_free(table->relation);
        g_free(table->id);
        g_free(table->label);
        g_free(table->tag);
        g_free(table->filter);
        g_free(table->extra);
        g_ptr_array_unref(table->stored);
        g_ptr_array_unref(table->typed);
        g_array_unref(table->columns);
    }
    g_free(queue->tables);
    g_free(queue->home);
    g_free(queue->quoted);
    g_free(queue);
}

static void add_column(QueueTable *table, DbColumn column)
{
    column.name = g_strdup(column.name);
    column.table = column.origin = NULL;
    g_array_append_val(table->columns, column);
}

bool queue_tag_table(const Queue *queue, QueueTable *table, GError **error)
{
    const Shape *shape = table->of->shape;
    g_clear_pointer(&table->extra, g_free);
    if (queue->dialect->read_extra && !queue->dialect->read_extra(queue, table, error))
        return false;
    g_autoptr(GString) makings = g_string_new(table->extra);
    for (guint i = 0; i < shape->key->len; i++)
        g_string_append_printf(makings, "\n%s %s", DB_COLUMN(shape->columns, SHAPE_KEY(shape, i))->name,
                               SHAPE_DETAIL(shape, SHAPE_KEY(shape, i))->declared);
    g_autofree char *first = g_compute_checksum_for_string(G_CHECKSUM_SHA256, shape->quoted, -1);
    g_autofree char *second = g_compute_checksum_for_string(G_CHECKSUM_SHA256, makings->str, -1);
    g_free(table->tag);
    table->tag = g_strdup_printf("%.*s%.*s", QUEUE_TAG_HALF, first, QUEUE_TAG_HALF, second);
    return true;
}

static bool place_in_own_queue(const Queue *queue, QueueTable *table, GError **error)
{
    const Shape *shape = table->of->shape;
    if (!queue_tag_table(queue, table, error))
        return false;
    table->relation = g_strdup(queue->quoted);
    table->id = g_strdup("id");
    table->label = g_strdup("tag");
    table->filter = queue_fill(queue, table, "tag = {'tag'}", NULL);
    for (guint i = 0; i < shape->key->len; i++) {
        g_ptr_array_add(table->stored, g_strdup_printf("k%u", i + 1));
        add_column(table, *DB_COLUMN(shape->columns, SHAPE_KEY(shape, i)));
    }
    return true;
}

static const DbColumn *column_named(const Shape *shape, const char *name)
{
    int found = db_columns_find(shape->columns, name);
    return found < 0 ? NULL : DB_COLUMN(shape->columns, found);
}

/* Returns what the change table lacks, or NULL. */
static char *take_keys(const Queue *queue, QueueTable *table, const Shape *changes)
{
    const Shape *shape = table->of->shape;
    for (guint i = 0; i < shape->key->len; i++) {
        const DbColumn *key = DB_COLUMN(shape->columns, SHAPE_KEY(shape, i));
        const DbColumn *noted = column_named(changes, key->name);
        if (!noted ||
            (noted->kind != key->kind && !(db_kind_is_exact(noted->kind) && db_kind_is_exact(key->kind))))
            return g_strdup_printf("%s of the type %s", key->name,
                                   SHAPE_DETAIL(shape, SHAPE_KEY(shape, i))->declared);
        g_ptr_array_add(table->stored, db_quote_name(queue->db, noted->name));
        g_ptr_array_add(table->typed, queue_fill(queue, NULL, "q.{\"column\"}", "column", noted->name, NULL));
        add_column(table, *noted);
    }
    return NULL;
}

/* The same. The second name of the id is the one that OpenEdge gives it. */
static char *take_change_table(const Queue *queue, QueueTable *table, const Shape *changes, bool is_shared)
{
    const DbColumn *id = column_named(changes, "change_id"), *label = column_named(changes, "table_name");
    id = id ? id : column_named(changes, "_Change-Sequence");
    if (!id || !db_kind_is_exact(id->kind))
        return g_strdup("change_id, a whole number that is never used twice");
    if (is_shared && !label)
        return g_strdup("table_name, which names the table that has changed");
    char *lacking = take_keys(queue, table, changes);
    if (lacking)
        return lacking;
    table->relation = g_strdup(changes->quoted);
    table->id = db_quote_name(queue->db, id->name);
    table->label = is_shared ? db_quote_name(queue->db, label->name) : NULL;
    table->filter = queue_fill(queue, table, is_shared ? "{label} IN ({'bare'}, {'whole'})" : "1 = 1",
                               "label", table->label, "whole", table->of->shape->name, NULL);
    return NULL;
}

static bool place_in_change_table(const Queue *queue, QueueTable *table, GPtrArray *findings, GError **error)
{
    const Shape *shape = table->of->shape;
    g_autoptr(GString) name = g_string_new(queue->spec->setting->queue);
    bool is_shared = g_string_replace(name, "*", shape->table, 0) == 0;
    g_autoptr(GError) failure = NULL;
    g_autoptr(Shape) changes = shape_read(queue->db, name->str, &failure);
    if (failure && failure->code != DAYBOOK_ERROR_QUERY) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    g_autofree char *lacking = changes ? take_change_table(queue, table, changes, is_shared) : NULL;
    if (failure)
        findings_add(findings, shape->name, g_strdup("make that table, or correct `queue`"),
                     "the change table %s cannot be read: %s", name->str, failure->message);
    else if (lacking)
        findings_add(findings, shape->name, g_strdup_printf("give it the column %s", lacking),
                     "the change table %s lacks a column that %s needs", changes->name, shape->name);
    return true;
}

static bool place(const Queue *queue, QueueTable *table, GPtrArray *findings, GError **error)
{
    const Shape *shape = table->of->shape;
    if (shape->key->len == 0)
        findings_add(
            findings, shape->name,
            g_strdup("give it a primary key, or name columns that are unique and never NULL as its `key`"),
            "%s has no key, by which a queue could note its rows", shape->name);
    else if (shape->key->len > QUEUE_KEY_COLUMNS)
        findings_add(findings, shape->name, g_strdup("name fewer columns as its `key`"),
                     "the key of %s has more than %d columns", shape->name, QUEUE_KEY_COLUMNS);
    else if (queue->spec->setting->queue)
        return place_in_change_table(queue, table, findings, error);
    else if (queue_has_triggers(queue))
        return place_in_own_queue(queue, table, error);
    return true;
}

static bool find_home(Queue *queue, GError **error)
{
    if (queue->dialect->home) {
        g_autoptr(GPtrArray) rows =
            queue_ask(queue->db, queue_fill(queue, NULL, queue->dialect->home, NULL), error);
        if (!rows)
            return false;
        queue->home = g_strdup(DB_ANSWER(rows, 0, 0));
    }
    queue->quoted = queue_fill(queue, NULL, queue->home ? "{\"home\"}.{\"name\"}" : "{\"name\"}", NULL);
    return true;
}

Queue *queue_open(Db *db, const CaptureSpec *spec, GPtrArray *findings, GError **error)
{
    g_autoptr(GPtrArray) unheard = findings_new();
    g_autoptr(Queue) queue = g_new(Queue, 1);
    *queue = (Queue){db, spec, dialect_of(db), .tables = g_new(QueueTable, spec->count)};
    for (size_t i = 0; i < spec->count; i++)
        queue->tables[i] = (QueueTable){.of = &spec->tables[i],
                                        .stored = g_ptr_array_new_with_free_func(g_free),
                                        .typed = g_ptr_array_new_with_free_func(g_free),
                                        .columns = db_columns_new()};
    if (!find_home(queue, error))
        return NULL;
    for (size_t i = 0; i < spec->count; i++)
        if (!place(queue, &queue->tables[i], findings ? findings : unheard, error))
            return NULL;
    return g_steal_pointer(&queue);
}
