#include "replica/capture/queue/round.h"

#include "replica/capture/queue/tape.h"
#include "sources/driver.h"

enum {
    IDS_AT_ONCE = 1000 /* the longest list that Oracle takes */
};

struct QueueRound {
    const Queue *queue;
    QueueTape *ids, *gone, *present;
    bool is_past_gone;
    Spelled *before; /* room for the widest row */
};

void queue_round_free(QueueRound *round)
{
    g_clear_pointer(&round->ids, queue_tape_free);
    g_clear_pointer(&round->gone, queue_tape_free);
    g_clear_pointer(&round->present, queue_tape_free);
    g_free(round->before);
    g_free(round);
}

QueueRound *queue_round_new(const Queue *queue, GError **error)
{
    guint widest = 0;
    for (size_t i = 0; i < queue->spec->count; i++)
        widest = MAX(widest, queue->spec->tables[i].shape->columns->len);
    QueueRound *round = g_new(QueueRound, 1);
    *round = (QueueRound){queue, .before = g_new(Spelled, widest)};
    if ((round->ids = queue_tape_new(error)) && (round->gone = queue_tape_new(error)) &&
        (round->present = queue_tape_new(error)))
        return round;
    queue_round_free(round);
    return NULL;
}

static bool is_labelled(const QueueTable *table, const char *label)
{
    const Shape *shape = table->of->shape;
    return table->tag
               ? g_str_equal(table->tag, label)
               : g_ascii_strcasecmp(shape->table, label) == 0 || g_ascii_strcasecmp(shape->name, label) == 0;
}

/* One query serves all the tables that share a queue. */
bool queue_count(const Queue *queue, bool all, int64_t *counts, GError **error)
{
    GPtrArray *filters = g_ptr_array_new();
    const QueueTable *sharing = NULL;
    bool is_well = true;
    for (size_t i = 0; is_well && i < queue->spec->count; i++) {
        const QueueTable *table = &queue->tables[i];
        counts[i] = 0;
        if (!table->relation || !(all || table->of->is_read))
            continue;
        if (table->label) {
            sharing = table;
            g_ptr_array_add(filters, g_strdup(table->filter));
            continue;
        }
        g_autoptr(GPtrArray) rows =
            queue_ask(queue->db, g_strconcat("SELECT COUNT(*) FROM ", table->relation, NULL), error);
        is_well = rows != NULL;
        counts[i] = rows ? g_ascii_strtoll(DB_ANSWER(rows, 0, 0), NULL, 10) : 0;
    }
    g_autofree char *filter = queue_join(filters, " OR ");
    if (!is_well || !sharing)
        return is_well;
    g_autoptr(GPtrArray) rows =
        queue_ask(queue->db,
                  g_strdup_printf("SELECT %s, COUNT(*) FROM %s WHERE %s GROUP BY %s", sharing->label,
                                  sharing->relation, filter, sharing->label),
                  error);
    for (guint row = 0; rows && row < rows->len; row++)
        for (size_t i = 0; i < queue->spec->count; i++)
            if (queue->tables[i].relation && (all || queue->tables[i].of->is_read) &&
                is_labelled(&queue->tables[i], g_strchomp((char *)DB_ANSWER(rows, row, 0))))
                counts[i] += g_ascii_strtoll(DB_ANSWER(rows, row, 1), NULL, 10);
    return rows != NULL;
}

/* The reading of one table. */
typedef struct {
    QueueRound *round;
    const QueueTable *table;
    uint32_t index;
    bool is_whole; /* any row may have changed */
    GString *one, *other;
} Reading;

static bool is_null(const RowBatch *batch, size_t column, size_t row)
{
    return batch->states[row_batch_at(column, row)] == DB_NULL;
}

static bool take_ids(const RowBatch *batch, void *data, GError **error)
{
    Reading *reading = data;
    for (size_t row = 0; row < batch->rows; row++) {
        reading->is_whole |= is_null(batch, 1, row);
        if (!reading->table->of->is_held &&
            !queue_tape_put(reading->round->ids, reading->index, batch, row, 0, 1, error))
            return false;
    }
    return true;
}

/* Ids come before rows: where there are no snapshots, a row is then at least as new as its entries. */
static bool read_ids(Reading *reading, GError **error)
{
    const QueueTable *table = reading->table;
    g_autoptr(DbSql) sql = db_sql_new("");
    g_string_printf(sql->text, "SELECT %s, CASE WHEN ", table->id);
    for (guint i = 0; i < table->stored->len; i++)
        g_string_append_printf(sql->text, "%s%s IS NOT NULL", i ? " AND " : "",
                               (char *)table->stored->pdata[i]);
    g_string_append_printf(sql->text, " THEN 1 END FROM %s WHERE %s", table->relation, table->filter);
    Db *db = reading->round->queue->db;
    g_autoptr(GArray) columns = db_describe(db, sql, error);
    return columns && db_read(db, sql, columns, take_ids, reading, error);
}

/* `first` is the number of noted keys that come before the row's own cells. */
static bool is_spelled_as_noted(Reading *reading, const RowBatch *batch, size_t row, size_t first)
{
    for (size_t i = 0; i < first; i++) {
        size_t own = first + SHAPE_KEY(reading->table->of->shape, i);
        row_batch_spell(batch, i, row, g_string_truncate(reading->one, 0));
        row_batch_spell(batch, own, row, g_string_truncate(reading->other, 0));
        if (is_null(batch, own, row) || !g_string_equal(reading->one, reading->other))
            return false;
    }
    return true;
}

static bool has_key(const Shape *shape, const RowBatch *batch, size_t row, size_t first)
{
    for (guint i = 0; i < shape->key->len; i++)
        if (is_null(batch, first + SHAPE_KEY(shape, i), row))
            return false;
    return true;
}

static bool take_rows(const RowBatch *batch, void *data, GError **error)
{
    Reading *reading = data;
    const Shape *shape = reading->table->of->shape;
    size_t count = shape->columns->len, first = batch->columns->len - count;
    for (size_t row = 0; row < batch->rows; row++) {
        bool is_there = has_key(shape, batch, row, first);
        /* It may pass, and the next check says how. */
        if (!is_there && reading->is_whole)
            return error_set(error, DAYBOOK_ERROR_BUSY, "%s has a row whose key is NULL", shape->name);
        if ((!is_spelled_as_noted(reading, batch, row, first) &&
             !queue_tape_put(reading->round->gone, reading->index, batch, row, 0, first, error)) ||
            (is_there &&
             !queue_tape_put(reading->round->present, reading->index, batch, row, first, count, error)))
            return false;
    }
    return true;
}

static void add_own_columns(DbSql *sql, const Queue *queue, const Shape *shape)
{
    for (guint i = 0; i < shape->columns->len; i++) {
        db_sql_add(sql, i ? ", t." : "t.");
        db_sql_add_name(sql, queue->db, DB_COLUMN(shape->columns, i)->name);
    }
}

static DbSql *select_all(const Queue *queue, const Shape *shape)
{
    DbSql *sql = db_sql_new("SELECT ");
    add_own_columns(sql, queue, shape);
    g_string_append_printf(sql->text, " FROM %s t", shape->quoted);
    return sql;
}

static DbSql *select_noted(const Queue *queue, const QueueTable *table)
{
    DbSql *sql = db_sql_new("SELECT ");
    for (guint i = 0; i < table->typed->len; i++)
        g_string_append_printf(sql->text, "%s AS daybook_key%u, ", (char *)table->typed->pdata[i], i);
    add_own_columns(sql, queue, table->of->shape);
    bool is_distinct = queue_has_triggers(queue) && !queue->dialect->has_loose_keys;
    g_autofree char *from = queue_fill(
        queue, table,
        " FROM (SELECT {distinct}{stored} FROM {from} WHERE {filter}) q LEFT JOIN {table} t ON ", "distinct",
        is_distinct ? "DISTINCT " : "", "from", table->relation, "filter", table->filter, NULL);
    db_sql_add(sql, from);
    for (guint i = 0; i < table->typed->len; i++) {
        g_autofree char *key = queue_key(queue, table, i);
        g_string_append_printf(sql->text, "%st.%s = %s", i ? " AND " : "", key,
                               (char *)table->typed->pdata[i]);
    }
    return sql;
}

static bool read_rows(Reading *reading, GError **error)
{
    const Queue *queue = reading->round->queue;
    const QueueTable *table = reading->table;
    const Shape *shape = table->of->shape;
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(DbColumn));
    if (!reading->is_whole)
        g_array_append_vals(columns, table->columns->data, table->columns->len);
    g_array_append_vals(columns, shape->columns->data, shape->columns->len);
    g_autoptr(DbSql) sql = reading->is_whole ? select_all(queue, shape) : select_noted(queue, table);
    /* A record of no cells stands for TRUNCATE. */
    return (!reading->is_whole ||
            queue_tape_put(reading->round->gone, reading->index, NULL, 0, 0, 0, error)) &&
           db_read(queue->db, sql, columns, take_rows, reading, error);
}

static bool read_table(QueueRound *round, size_t index, GError **error)
{
    g_autoptr(GString) one = g_string_new(NULL);
    g_autoptr(GString) other = g_string_new(NULL);
    Reading reading = {round, &round->queue->tables[index], (uint32_t)index, false, one, other};
    return read_ids(&reading, error) && read_rows(&reading, error);
}

static bool has_its_shape(const Queue *queue, const Shape *shape)
{
    g_autoptr(DbSql) sql = select_all(queue, shape);
    g_autoptr(GError) failure = NULL;
    g_autoptr(GArray) columns = db_describe(queue->db, sql, &failure);
    for (guint i = 0; columns && i < columns->len; i++) {
        const DbColumn *now = DB_COLUMN(columns, i), *then = DB_COLUMN(shape->columns, i);
        /* SQLite's kinds may be guesses from the values, and do not change how those are read. */
        if (queue->dialect != &queue_sqlite &&
            (now->kind != then->kind || now->precision != then->precision || now->scale != then->scale ||
             now->native != then->native))
            return false;
    }
    return !failure || failure->code != DAYBOOK_ERROR_QUERY;
}

static bool lock_tables(const Queue *queue, GError **error)
{
    GPtrArray *names = g_ptr_array_new();
    for (size_t i = 0; i < queue->spec->count; i++)
        if (queue->spec->tables[i].is_read)
            g_ptr_array_add(names, g_strdup(queue->spec->tables[i].shape->quoted));
    g_autofree char *all = queue_join(names, ", ");
    return !queue->dialect->lock ||
           queue_run(queue->db, queue_fill(queue, NULL, queue->dialect->lock, "table", all, NULL), error);
}

static bool read_snapshot(QueueRound *round, size_t *altered, GError **error)
{
    const Queue *queue = round->queue;
    g_autofree int64_t *counts = g_new(int64_t, queue->spec->count);
    if (!lock_tables(queue, error) || !queue_count(queue, false, counts, error))
        return false;
    for (size_t i = 0; i < queue->spec->count; i++) {
        if (counts[i] && !has_its_shape(queue, queue->spec->tables[i].shape)) {
            *altered = i;
            return true;
        }
    }
    for (size_t i = 0; i < queue->spec->count; i++)
        if (counts[i] && !read_table(round, i, error))
            return queue_note_busy(error);
    return true;
}

bool queue_round_read(QueueRound *round, size_t *altered, GError **error)
{
    Db *db = round->queue->db;
    round->is_past_gone = false;
    return queue_tape_erase(round->ids, error) && queue_tape_erase(round->gone, error) &&
           queue_tape_erase(round->present, error) && db->driver->begin(db, error) &&
           read_snapshot(round, altered, error) && db_end_reading(db, error) &&
           queue_tape_rewind(round->ids, error) && queue_tape_rewind(round->gone, error) &&
           queue_tape_rewind(round->present, error);
}

static const Spelled *row_with_key(QueueRound *round, const QueueRecord *record)
{
    const Shape *shape = round->queue->spec->tables[record->table].shape;
    for (guint i = 0; i < shape->columns->len; i++)
        round->before[i] = (Spelled){.state = SPELLED_UNCHANGED};
    for (guint i = 0; i < shape->key->len; i++)
        round->before[SHAPE_KEY(shape, i)] = record->cells[i];
    return round->before;
}

bool queue_round_next(QueueRound *round, Event *event, GError **error)
{
    QueueRecord record = {0};
    if (!round->is_past_gone && !queue_tape_get(round->gone, &record, error))
        return false;
    round->is_past_gone = !record.cells;
    if (round->is_past_gone && !queue_tape_get(round->present, &record, error))
        return false;
    *event = (Event){.kind = EVENT_NONE};
    if (!record.cells)
        return true;
    *event = (Event){.kind = record.count ? EVENT_ROW : EVENT_TRUNCATE, .table = record.table};
    if (round->is_past_gone)
        event->after = record.cells;
    else if (record.count)
        event->before = row_with_key(round, &record);
    return true;
}

static bool delete_entries(const Queue *queue, const QueueTable *table, Db *db, GString *ids, GError **error)
{
    const char *own = queue_has_triggers(queue) ? queue->dialect->delete : NULL;
    g_autofree char *start =
        queue_fill(queue, table, own ? own : "DELETE FROM {from}", "from", table->relation, NULL);
    char *statement =
        g_strdup_printf("%s WHERE %s AND %s IN (%s)", start, table->filter, table->id, ids->str);
    g_string_truncate(ids, 0);
    return queue_run(db, statement, error);
}

/* Each id is named, since one below it may belong to a transaction that had not yet committed. */
bool queue_round_consume(QueueRound *round, Db *db, GError **error)
{
    g_autoptr(GString) ids = g_string_new(NULL);
    uint32_t table = 0;
    for (size_t count = 0;; count++) {
        QueueRecord record;
        if (!queue_tape_get(round->ids, &record, error))
            return false;
        if (count && (!record.cells || record.table != table || count == IDS_AT_ONCE)) {
            count = 0;
            if (!delete_entries(round->queue, &round->queue->tables[table], db, ids, error))
                return false;
        }
        if (!record.cells)
            return true;
        table = record.table;
        g_autofree char *id = g_strndup(record.cells->text, record.cells->length);
        if (!*id || id[strspn(id, "-.0123456789")])
            return error_set(error, DAYBOOK_ERROR_INPUT, "%s has an entry whose id is no number",
                             round->queue->tables[table].relation);
        g_string_append_printf(ids, "%s%s", count ? ", " : "", id);
    }
}
