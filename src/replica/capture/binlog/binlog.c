/* Capture from the binlog of MariaDB or MySQL. It makes nothing in the source, which keeps its binlog for as
 * long as its own settings say. */
#include "replica/capture/binlog/binlog.h"

#include "replica/capture/binlog/events.h"
#include "replica/capture/binlog/groups.h"
#include "replica/capture/binlog/rows.h"

enum {
    LISTING_MICROS = 10 * G_USEC_PER_SEC
};

typedef struct {
    Capture capture;
    CaptureSpec spec;
    Db *db; /* for questions */
    Charsets *charsets;
    BinlogGroups *groups;
    BinlogRows **tables; /* NULL for one that is not read */
    BinlogGroup group;   /* the transaction that is being given */
    size_t table;        /* whose rows are being given, if `has_rows` */
    bool has_rows;
    RowsFit *told; /* for each table, the worst that this transaction has said of it */
    Position reached;
    GArray *files; /* of BinlogFile, or NULL */
    int64_t listed_at;
} BinlogCapture;

static void close_capture(Capture *capture)
{
    BinlogCapture *binlog = (BinlogCapture *)capture;
    for (size_t i = 0; i < binlog->spec.count; i++)
        g_clear_pointer(&binlog->tables[i], binlog_rows_free);
    g_clear_pointer(&binlog->group.spool, group_spool_free);
    g_clear_pointer(&binlog->groups, binlog_groups_close);
    g_clear_pointer(&binlog->files, g_array_unref);
    charsets_free(binlog->charsets);
    db_close(binlog->db);
    g_free(binlog->tables);
    g_free(binlog->told);
    g_free(binlog);
}

static Capture *start(const CaptureSpec *spec, Position from, GError **error)
{
    Db *db = db_connect(spec->source, error);
    if (!db)
        return NULL;
    BinlogCapture *binlog = g_new(BinlogCapture, 1);
    *binlog = (BinlogCapture){.capture = {&binlog_capture},
                              .spec = *spec,
                              .db = db,
                              .charsets = charsets_new(db),
                              .tables = g_new0(BinlogRows *, spec->count),
                              .told = g_new0(RowsFit, spec->count),
                              .reached = from};
    g_autoptr(Capture) capture = &binlog->capture;
    for (size_t i = 0; i < spec->count; i++) {
        if (!spec->tables[i].is_read)
            continue;
        binlog->tables[i] = binlog_rows_new(db, spec->tables[i].shape, binlog->charsets, error);
        if (!binlog->tables[i])
            return NULL;
    }
    binlog->groups = binlog_groups_open(db, &binlog->spec, binlog->charsets, from, error);
    return binlog->groups ? g_steal_pointer(&capture) : NULL;
}

static void give_altered(BinlogCapture *binlog, RowsFit fit, Event *event)
{
    RowsFit *told = &binlog->told[binlog->table];
    if (fit != ROWS_WHOLE && fit <= *told)
        return;
    *told = MAX(*told, fit);
    event->kind = EVENT_ALTERED;
    event->lacks_column = fit == ROWS_LACK_COLUMN;
    event->needs_copy = fit == ROWS_UNTOLD;
}

static bool give_note(BinlogCapture *binlog, const SpoolNote *note, Event *event, GError **error)
{
    bool is_altered = note->kind == NOTE_ALTERED;
    RowsFit fit = note->kind == NOTE_REWRITTEN ? ROWS_UNTOLD : ROWS_WHOLE;
    binlog->table = note->table;
    switch (note->kind) {
    case NOTE_END:
        g_clear_pointer(&binlog->group.spool, group_spool_free);
        event->kind = EVENT_COMMIT;
        event->moment.position = binlog->reached = binlog->group.end;
        return true;
    case NOTE_TRUNCATE:
        event->kind = EVENT_TRUNCATE;
        return true;
    case NOTE_MAP:
        if (!binlog_rows_map(binlog->tables[note->table], note->body, &is_altered, error))
            return false;
        break;
    case NOTE_INSERT ... NOTE_DELETE:
        if (!binlog_rows_open(binlog->tables[note->table], note, &fit))
            return false;
        binlog->has_rows = true;
        break;
    default:
        break;
    }
    if (is_altered || fit != ROWS_WHOLE)
        give_altered(binlog, fit, event);
    return true;
}

static bool step(BinlogCapture *binlog, Event *event, GError **error)
{
    if (!binlog->has_rows) {
        SpoolNote note;
        return spool_next(binlog->group.spool, &note, error) && give_note(binlog, &note, event, error);
    }
    if (!binlog_rows_next(binlog->tables[binlog->table], event, error))
        return false;
    binlog->has_rows = event->before || event->after;
    event->kind = binlog->has_rows ? EVENT_ROW : EVENT_NONE;
    return true;
}

static bool next_in_transaction(BinlogCapture *binlog, Event *event, GError **error)
{
    g_autoptr(GError) failure = NULL;
    event->moment = binlog->group.begin;
    while (step(binlog, event, &failure)) {
        event->table = binlog->table;
        if (event->kind != EVENT_NONE)
            return true;
    }
    if (failure) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    g_autofree char *what =
        g_strdup_printf("rows of %s that cannot be read", binlog->spec.tables[binlog->table].shape->name);
    return binlog_damaged(binlog->db, binlog->group.begin.position, what, error);
}

static bool next(Capture *capture, int milliseconds, Event *event, GError **error)
{
    BinlogCapture *binlog = (BinlogCapture *)capture;
    *event = (Event){.kind = EVENT_NONE};
    if (binlog->group.spool)
        return next_in_transaction(binlog, event, error);
    int64_t deadline = g_get_monotonic_time() + milliseconds * G_TIME_SPAN_MILLISECOND;
    if (!binlog_groups_next(binlog->groups, deadline, &binlog->group, error))
        return false;
    if (binlog->group.spool) {
        memset(binlog->told, 0, binlog->spec.count * sizeof(RowsFit));
        *event = (Event){.kind = EVENT_BEGIN, .moment = binlog->group.begin};
    } else if (binlog->group.end) {
        binlog->reached = binlog->group.end;
        *event = (Event){.kind = EVENT_PROGRESS, .moment = {binlog->reached, binlog->group.file_time}};
    }
    return true;
}

/* Listing makes the server look at each file, so it is not done often. */
static bool list_files(BinlogCapture *binlog, const Db *db, Position end, GError **error)
{
    const GArray *files = binlog->files;
    if (files && binlog_file(BINLOG_FILE(files, files->len - 1)->end) == binlog_file(end) &&
        g_get_monotonic_time() < binlog->listed_at + LISTING_MICROS)
        return true;
    g_clear_pointer(&binlog->files, g_array_unref);
    binlog->files = binlog_ask_files(db, error);
    binlog->listed_at = g_get_monotonic_time();
    return binlog->files != NULL;
}

static bool locate(Capture *capture, Db *db, SourceState *state, GError **error)
{
    BinlogCapture *binlog = (BinlogCapture *)capture;
    *state = (SourceState){0};
    Position *end = &state->moment.position;
    if (!binlog_ask_time(db, &state->moment.time, error) || !binlog_ask_end(db, end, error) ||
        !list_files(binlog, db, *end, error))
        return false;
    if (*end < binlog->reached)
        return db_fail(db, error, DAYBOOK_ERROR_STALE, "the binlog was reset while it was being read");
    for (guint i = 0; i < binlog->files->len; i++) {
        Position last = BINLOG_FILE(binlog->files, i)->end;
        last = binlog_file(last) == binlog_file(*end) ? *end : last;
        state->retained += binlog_offset(last);
        state->backlog += CLAMP(last - binlog->reached, 0, binlog_offset(last));
    }
    return true;
}

static bool make_nothing(G_GNUC_UNUSED Db *db, G_GNUC_UNUSED const CaptureSpec *spec,
                         G_GNUC_UNUSED GError **error)
{
    return true;
}

static bool confirm(G_GNUC_UNUSED Capture *capture, G_GNUC_UNUSED Position applied,
                    G_GNUC_UNUSED Position needed, G_GNUC_UNUSED GError **error)
{
    return true;
}

const CaptureKind binlog_capture = {
    .name = "binlog",
    .unit = "bytes",
    .has_history = true,
    .check = binlog_check,
    .install = make_nothing,
    .uninstall = make_nothing,
    .open_copy = binlog_open_copy,
    .start = start,
    .next = next,
    .locate = locate,
    .confirm = confirm,
    .close = close_capture,
};
