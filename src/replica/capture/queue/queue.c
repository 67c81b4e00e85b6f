/* Capture by a queue. Each round is one transaction, which begins at the position that was last given, and
 * commits at the time just before its snapshot. Its entries are deleted once the target has it, which the
 * next round waits for. */
#include "replica/capture/queue/round.h"

enum {
    POLL_MICROS = 200000,
    CONFIRM_MICROS = 2000000, /* after which a round is read again with the next */
    INSPECT_MICROS = 3000000,
};

typedef enum {
    POLLING,
    GIVING, /* the round's rows */
    UNCONFIRMED,
} Phase;

typedef struct {
    Capture capture;
    CaptureSpec spec;
    Db *reader, *deleter; /* a session that has been read-only may stay so */
    Queue *queue;
    QueueRound *round;
    Phase phase;
    Position clock;    /* the highest position that has been named */
    Position position; /* that the events have reached */
    Moment end;        /* of the round */
    int64_t *counts;   /* of each table's entries, at the last poll */
    int64_t backlog, retained;
    int64_t clock_ahead;                /* the source's, of this machine's */
    int64_t next_poll, next_inspection; /* by the monotonic clock */
} QueueCapture;

static Moment tick(QueueCapture *capture)
{
    int64_t now = g_get_real_time();
    capture->clock = MAX(capture->clock + 1, now);
    return (Moment){capture->clock, now + capture->clock_ahead};
}

static bool read_clock(const Queue *queue, int64_t *ahead, GError **error)
{
    if (!queue->dialect->clock)
        return true;
    g_autoptr(GPtrArray) rows = queue_ask(queue->db, g_strdup(queue->dialect->clock), error);
    if (rows)
        *ahead = g_ascii_strtoll(DB_ANSWER(rows, 0, 0), NULL, 10) - g_get_real_time();
    return rows != NULL;
}

/* The next session's check and install deal with whatever this finds. */
static bool inspect_triggers(Queue *queue, GError **error)
{
    g_autofree TriggerState *states = queue_trigger_states(queue, error);
    for (size_t i = 0; states && i < queue->spec->count; i++) {
        QueueTable *table = &queue->tables[i];
        if (!table->of->is_read)
            continue;
        g_autofree char *tag = g_strdup(table->tag);
        if (!queue_tag_table(queue, table, error))
            return false;
        if (states[i] != TRIGGERS_RIGHT || !g_str_equal(tag, table->tag))
            return error_set(error, DAYBOOK_ERROR_BUSY, "the triggers of %s no longer fit it",
                             table->of->shape->name);
    }
    return states != NULL;
}

static bool inspect(QueueCapture *capture, GError **error)
{
    if (g_get_monotonic_time() < capture->next_inspection)
        return true;
    g_autofree int64_t *counts = g_new(int64_t, capture->spec.count);
    if ((queue_has_triggers(capture->queue) && !inspect_triggers(capture->queue, error)) ||
        !read_clock(capture->queue, &capture->clock_ahead, error) ||
        !queue_count(capture->queue, true, counts, error))
        return false;
    capture->retained = 0;
    for (size_t i = 0; i < capture->spec.count; i++)
        if (capture->spec.tables[i].is_held || !capture->spec.tables[i].is_read)
            capture->retained += counts[i];
    capture->next_inspection = g_get_monotonic_time() + INSPECT_MICROS;
    return true;
}

/* A held table keeps its entries, so it has news only if they have become more. */
static bool count_backlog(QueueCapture *capture, GError **error)
{
    g_autofree int64_t *counts = g_new(int64_t, capture->spec.count);
    if (!queue_count(capture->queue, false, counts, error))
        return false;
    capture->backlog = 0;
    for (size_t i = 0; i < capture->spec.count; i++) {
        capture->backlog += ABS(counts[i] - (capture->spec.tables[i].is_held ? capture->counts[i] : 0));
        capture->counts[i] = counts[i];
    }
    return true;
}

static bool begin_round(QueueCapture *capture, Event *event, GError **error)
{
    size_t altered = SIZE_MAX;
    if (!queue_round_read(capture->round, &altered, error))
        return false;
    if (altered != SIZE_MAX) {
        memset(capture->counts, 0, capture->spec.count * sizeof *capture->counts);
        *event = (Event){.kind = EVENT_ALTERED, .table = altered};
        return true;
    }
    capture->phase = GIVING;
    *event = (Event){.kind = EVENT_BEGIN, .moment = {capture->position, capture->end.time}};
    return true;
}

static bool poll_source(QueueCapture *capture, Event *event, GError **error)
{
    capture->phase = POLLING;
    capture->next_poll = g_get_monotonic_time() + POLL_MICROS;
    if (!inspect(capture, error))
        return false;
    capture->end = tick(capture);
    if (!count_backlog(capture, error))
        return false;
    if (capture->backlog)
        return begin_round(capture, event, error);
    capture->position = capture->end.position;
    *event = (Event){.kind = EVENT_PROGRESS, .moment = capture->end};
    return true;
}

static bool give_row(QueueCapture *capture, Event *event, GError **error)
{
    if (!queue_round_next(capture->round, event, error))
        return false;
    if (event->kind == EVENT_NONE) {
        capture->phase = UNCONFIRMED;
        capture->next_poll = g_get_monotonic_time() + CONFIRM_MICROS;
        capture->position = capture->end.position;
        *event = (Event){.kind = EVENT_COMMIT, .moment = capture->end};
    }
    return true;
}

static bool next(Capture *base, int milliseconds, Event *event, GError **error)
{
    QueueCapture *capture = (QueueCapture *)base;
    if (capture->phase == GIVING)
        return give_row(capture, event, error);
    int64_t allowed = milliseconds * G_TIME_SPAN_MILLISECOND;
    int64_t wait = MAX(capture->next_poll - g_get_monotonic_time(), 0);
    g_usleep((gulong)MIN(wait, allowed));
    *event = (Event){.kind = EVENT_NONE};
    return wait > allowed || poll_source(capture, event, error);
}

static bool locate(Capture *base, Db *db G_GNUC_UNUSED, SourceState *state, GError **error G_GNUC_UNUSED)
{
    QueueCapture *capture = (QueueCapture *)base;
    *state = (SourceState){tick(capture), capture->backlog, capture->backlog + capture->retained};
    return true;
}

static bool confirm(Capture *base, Position applied, Position needed G_GNUC_UNUSED, GError **error)
{
    QueueCapture *capture = (QueueCapture *)base;
    if (capture->phase != UNCONFIRMED || applied < capture->end.position)
        return true;
    capture->phase = POLLING;
    capture->next_poll = g_get_monotonic_time() + POLL_MICROS;
    capture->backlog = 0;
    return queue_round_consume(capture->round, capture->deleter, error);
}

static void close_capture(Capture *base)
{
    QueueCapture *capture = (QueueCapture *)base;
    g_clear_pointer(&capture->round, queue_round_free);
    g_clear_pointer(&capture->queue, queue_layout_free);
    g_clear_pointer(&capture->reader, db_close);
    g_clear_pointer(&capture->deleter, db_close);
    g_free(capture->counts);
    g_free(capture);
}

static bool prepare_tables(Queue *queue, GError **error)
{
    for (size_t i = 0; i < queue->spec->count; i++) {
        QueueTable *table = &queue->tables[i];
        if (!table->of->is_read)
            continue;
        if (!table->relation)
            return error_set(error, DAYBOOK_ERROR_BUSY, "the changes of %s are in no queue",
                             table->of->shape->name);
        if (queue_has_triggers(queue) && !queue->dialect->type_keys(queue, table, error))
            return false;
    }
    return true;
}

static bool open_capture(QueueCapture *capture, GError **error)
{
    if (!(capture->reader = db_connect(capture->spec.source, error)) ||
        !(capture->deleter = db_connect(capture->spec.source, error)) ||
        !(capture->queue = queue_open(capture->reader, &capture->spec, NULL, error)) ||
        !(capture->round = queue_round_new(capture->queue, error)))
        return false;
    const QueueDialect *dialect = capture->queue->dialect;
    return (!dialect->patience || queue_run(capture->reader, g_strdup(dialect->patience), error)) &&
           (!dialect->for_delete || queue_run(capture->deleter, g_strdup(dialect->for_delete), error)) &&
           prepare_tables(capture->queue, error) && inspect(capture, error);
}

static Capture *start(const CaptureSpec *spec, Position from, GError **error)
{
    QueueCapture *capture = g_new(QueueCapture, 1);
    *capture = (QueueCapture){
        .capture.kind = &queue_capture, .spec = *spec, .clock = from, .counts = g_new0(int64_t, spec->count)};
    capture->position = tick(capture).position;
    if (open_capture(capture, error))
        return &capture->capture;
    close_capture(&capture->capture);
    return NULL;
}

/* Whatever the copy lacks is still in the queue, as are some changes that it has. */
static Pool *open_copy(const CaptureSpec *spec, Moment *moment, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (size_t i = 0; i < spec->count; i++)
        g_strv_builder_add(builder, spec->tables[i].shape->quoted);
    g_auto(GStrv) names = g_strv_builder_end(builder);
    int64_t now = g_get_real_time(), ahead = 0;
    g_autoptr(Pool) pool = pool_open(spec->source, names, error);
    CaptureSpec bare = {spec->source, spec->setting, .name = spec->name};
    g_autoptr(Queue) queue = pool ? queue_open(pool_db(pool), &bare, NULL, error) : NULL;
    g_autofree char *all = g_strjoinv(", ", names);
    if (!queue || !read_clock(queue, &ahead, error) ||
        (queue->dialect->lock && *all &&
         !queue_run(queue->db, queue_fill(queue, NULL, queue->dialect->lock, "table", all, NULL), error)))
        return NULL;
    *moment = (Moment){now, now + ahead};
    return g_steal_pointer(&pool);
}

const CaptureKind queue_capture = {
    .name = "queue",
    .unit = "changes",
    .check = queue_check,
    .install = queue_install,
    .uninstall = queue_uninstall,
    .open_copy = open_copy,
    .start = start,
    .next = next,
    .locate = locate,
    .confirm = confirm,
    .close = close_capture,
};
