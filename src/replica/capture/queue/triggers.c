/* Puts a queue and its triggers into the source, and takes them out.
 *
 * Most databases commit each such statement by itself. So new triggers come before the old ones go, and the
 * queue before any and after all: at no point is a change missed, or does a write fail. */
#include "replica/capture/queue/queue.h"

/* The columns of QueueDialect.triggers. */
enum {
    SCHEMA,
    TABLE,
    NAME,
    WORKS
};

/* Only those of this stream, though the name of another may begin as its does. */
static GPtrArray *list_triggers(const Queue *queue, GError **error)
{
    GPtrArray *rows = queue_ask(queue->db, queue_fill(queue, NULL, queue->dialect->triggers, NULL), error);
    g_autofree char *pattern =
        g_strdup_printf("^%s_[0-9a-f]{%d}[a-z]$", queue->spec->name, 2 * QUEUE_TAG_HALF);
    g_autoptr(GRegex) own = g_regex_new(pattern, 0, 0, NULL);
    for (guint i = rows ? rows->len : 0; i--;)
        if (!g_regex_match(own, DB_ANSWER(rows, i, NAME), 0, NULL))
            g_ptr_array_remove_index_fast(rows, i);
    return rows;
}

/* Whether that much of a trigger's tag is `tag`. */
static bool has_tag(const Queue *queue, const GPtrArray *triggers, guint row, const char *tag, size_t length)
{
    return strncmp(DB_ANSWER(triggers, row, NAME) + strlen(queue->spec->name) + 1, tag, length) == 0;
}

static bool works_on(const GPtrArray *triggers, guint row, const Shape *shape)
{
    return g_strcmp0(DB_ANSWER(triggers, row, SCHEMA), shape->schema) == 0 &&
           g_str_equal(DB_ANSWER(triggers, row, TABLE), shape->table) &&
           g_str_equal(DB_ANSWER(triggers, row, WORKS), "1");
}

static bool has_all(const Queue *queue, const GPtrArray *triggers, const Shape *shape, const char *tag)
{
    size_t count = 0;
    for (guint row = 0; row < triggers->len; row++)
        count +=
            has_tag(queue, triggers, row, tag, 2 * (size_t)QUEUE_TAG_HALF) && works_on(triggers, row, shape);
    return count == strlen(queue->dialect->letters);
}

static TriggerState state_of(const Queue *queue, const GPtrArray *triggers, const QueueTable *table)
{
    const Shape *shape = table->of->shape;
    if (!table->relation)
        return TRIGGERS_MISSING;
    if (has_all(queue, triggers, shape, table->tag))
        return TRIGGERS_RIGHT;
    for (guint row = 0; row < triggers->len; row++)
        if (has_tag(queue, triggers, row, table->tag, QUEUE_TAG_HALF) &&
            has_all(queue, triggers, shape, DB_ANSWER(triggers, row, NAME) + strlen(queue->spec->name) + 1))
            return TRIGGERS_OUTDATED;
    return TRIGGERS_MISSING;
}

static bool find_queue(const Queue *queue, bool *exists, GError **error)
{
    g_autoptr(GPtrArray) rows =
        queue_ask(queue->db, queue_fill(queue, NULL, queue->dialect->exists, NULL), error);
    *exists = rows && rows->len;
    return rows != NULL;
}

TriggerState *queue_trigger_states(const Queue *queue, GError **error)
{
    bool exists = false;
    g_autoptr(GPtrArray) triggers = find_queue(queue, &exists, error) ? list_triggers(queue, error) : NULL;
    if (!triggers)
        return NULL;
    TriggerState *states = g_new0(TriggerState, queue->spec->count + 1);
    for (size_t i = 0; exists && i < queue->spec->count; i++)
        states[i] = state_of(queue, triggers, &queue->tables[i]);
    return states;
}

/* The template may be NULL. */
static bool run(const Queue *queue, const char *template, GError **error)
{
    return !template || queue_run(queue->db, queue_fill(queue, NULL, template, NULL), error);
}

static bool make_queue(const Queue *queue, GError **error)
{
    GPtrArray *each = g_ptr_array_new();
    for (int i = 1; i <= QUEUE_KEY_COLUMNS; i++)
        g_ptr_array_add(each, g_strdup_printf("k%d %s", i, queue->dialect->key_type));
    g_autofree char *columns = queue_join(each, ", ");
    for (size_t i = 0; i < G_N_ELEMENTS(queue->dialect->create) && queue->dialect->create[i]; i++)
        if (!queue_run(queue->db,
                       queue_fill(queue, NULL, queue->dialect->create[i], "columns", columns, NULL), error))
            return false;
    return true;
}

static bool drop_trigger(const Queue *queue, const GPtrArray *triggers, guint row, GError **error)
{
    return queue_run(queue->db,
                     queue_fill(queue, NULL, queue->dialect->drop_trigger, "trigger",
                                DB_ANSWER(triggers, row, NAME), "schema", DB_ANSWER(triggers, row, SCHEMA),
                                "bare", DB_ANSWER(triggers, row, TABLE), NULL),
                     error);
}

static bool make_triggers(const Queue *queue, const GPtrArray *triggers, const QueueTable *table,
                          GError **error)
{
    for (guint row = 0; row < triggers->len; row++)
        if (has_tag(queue, triggers, row, table->tag, strlen(table->tag)) &&
            !drop_trigger(queue, triggers, row, error))
            return false;
    g_autoptr(GPtrArray) statements = g_ptr_array_new_with_free_func(g_free);
    queue->dialect->add_triggers(queue, table, statements);
    for (guint i = 0; i < statements->len; i++)
        if (!queue_run(queue->db, g_strdup(statements->pdata[i]), error))
            return false;
    return true;
}

/* Outdated triggers may have missed changes, and their entries are not read. So the whole table is. */
static bool retire_trigger(const Queue *queue, const GPtrArray *triggers, guint row, GError **error)
{
    for (size_t i = 0; i < queue->spec->count; i++) {
        const QueueTable *table = &queue->tables[i];
        if (!table->relation || !has_tag(queue, triggers, row, table->tag, QUEUE_TAG_HALF))
            continue;
        if (has_tag(queue, triggers, row, table->tag, strlen(table->tag)))
            return true;
        if (!queue_run(queue->db,
                       queue_fill(queue, table, "INSERT INTO {queue} (tag) VALUES ({'tag'})", NULL), error))
            return false;
    }
    return drop_trigger(queue, triggers, row, error);
}

static bool retire_triggers(const Queue *queue, const GPtrArray *triggers, GError **error)
{
    for (guint row = 0; row < triggers->len; row++)
        if (!retire_trigger(queue, triggers, row, error))
            return false;
    if (!queue->dialect->unused)
        return true;
    g_autoptr(GPtrArray) drops =
        queue_ask(queue->db, queue_fill(queue, NULL, queue->dialect->unused, NULL), error);
    for (guint i = 0; drops && i < drops->len; i++)
        if (!queue_run(queue->db, g_strdup(DB_ANSWER(drops, i, 0)), error))
            return false;
    return drops != NULL;
}

static bool is_wanted(const Queue *queue, const char *tag)
{
    for (size_t i = 0; i < queue->spec->count; i++)
        if (g_strcmp0(queue->tables[i].tag, tag) == 0)
            return true;
    return false;
}

/* Tag by tag, since a DELETE that passed over the others would wait for their transactions. */
static bool forget_unwanted(const Queue *queue, GError **error)
{
    g_autoptr(GPtrArray) tags =
        queue_ask(queue->db, queue_fill(queue, NULL, "SELECT DISTINCT tag FROM {queue}", NULL), error);
    for (guint i = 0; tags && i < tags->len; i++)
        if (!is_wanted(queue, DB_ANSWER(tags, i, 0)) &&
            !queue_run(queue->db,
                       queue_fill(queue, NULL, "DELETE FROM {queue} WHERE tag = {'tag'}", "tag",
                                  DB_ANSWER(tags, i, 0), NULL),
                       error))
            return false;
    return tags != NULL;
}

static bool install(const Queue *queue, GError **error)
{
    g_autoptr(GPtrArray) triggers = list_triggers(queue, error);
    bool exists = false;
    if (!triggers || !find_queue(queue, &exists, error) || (!exists && !make_queue(queue, error)))
        return false;
    for (size_t i = 0; i < queue->spec->count; i++) {
        const QueueTable *table = &queue->tables[i];
        if (table->relation && state_of(queue, triggers, table) != TRIGGERS_RIGHT &&
            !make_triggers(queue, triggers, table, error))
            return false;
    }
    return retire_triggers(queue, triggers, error) && forget_unwanted(queue, error);
}

static bool uninstall(const Queue *queue, GError **error)
{
    g_autoptr(GPtrArray) triggers = list_triggers(queue, error);
    bool exists = false;
    return triggers && retire_triggers(queue, triggers, error) && find_queue(queue, &exists, error) &&
           (!exists || run(queue, "DROP TABLE {queue}", error)) && run(queue, queue->dialect->drop, error);
}

/* On a connection of its own, whose session it may change. */
static bool change_source(const CaptureSpec *spec, bool (*change)(const Queue *, GError **), GError **error)
{
    g_autoptr(Db) db = db_connect(spec->source, error);
    g_autoptr(Queue) queue = db ? queue_open(db, spec, NULL, error) : NULL;
    return queue && (!queue->dialect->create[0] ||
                     (run(queue, queue->dialect->patience, error) &&
                      run(queue, queue->dialect->for_delete, error) && change(queue, error)));
}

bool queue_uninstall(Db *db G_GNUC_UNUSED, const CaptureSpec *spec, GError **error)
{
    CaptureSpec bare = *spec;
    bare.count = 0;
    return change_source(&bare, uninstall, error);
}

/* A change table takes the place of any triggers that were there before. */
bool queue_install(Db *db, const CaptureSpec *spec, GError **error)
{
    return spec->setting->queue ? queue_uninstall(db, spec, error) : change_source(spec, install, error);
}
