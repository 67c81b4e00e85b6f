/* An XA transaction is in the binlog twice: its rows where it was prepared, and later the word that it
 * committed. It counts at the second place. If the first lies before where reading began, reading begins
 * again further back, and gives nothing until it is back at the second. */
#include "replica/capture/binlog/groups.h"

#include "replica/capture/binlog/events.h"
#include "replica/capture/binlog/notes.h"

enum {
    STANDS_ALONE = 1,    /* in MariaDB's GTID: one statement follows, with no COMMIT */
    COMMIT_TIME_AT = 42, /* in MySQL's */
    EVENTS_PER_LOOK_AT_CLOCK = 64,
};

struct BinlogGroups {
    const Db *db;
    Notary *notary;
    BinlogEvents *events;
    Position from;        /* earlier transactions are not given */
    Position first_read;  /* where `events` began */
    int64_t file_time;    /* 0 until the file has said when it was begun */
    int64_t files_back;   /* how far to go for the next XA transaction that is not known */
    GHashTable *prepared; /* the Spool of each XA transaction, by its id */
    /* The transaction that is being read, if `spool` is not NULL. */
    Spool *spool;
    Moment begin;
    bool has_exact_time, awaits_commit;
    GHashTable *savepoints; /* how many notes there were at each, by its name */
};

/* After a reset, a file of the same name may have grown past the position again. */
static bool enter_first_file(BinlogGroups *groups, int64_t reached_by, GError **error)
{
    BinlogEvent event = {0};
    while (event.type != BINLOG_FORMAT)
        if (!binlog_events_next(groups->events, g_get_monotonic_time() + G_TIME_SPAN_MINUTE, &event, error))
            return false;
    groups->file_time = MAX(event.time, 1);
    return !reached_by || event.time <= reached_by ||
           db_fail(groups->db, error, DAYBOOK_ERROR_STALE,
                   "the binlog was reset: file %" G_GINT64_FORMAT " is not the one that was read before",
                   binlog_file(groups->from));
}

BinlogGroups *binlog_groups_open(const Db *db, const CaptureSpec *spec, Charsets *charsets, Position from,
                                 GError **error)
{
    BinlogGroups *groups = g_new(BinlogGroups, 1);
    *groups = (BinlogGroups){
        .db = db,
        .from = from,
        .first_read = from,
        .prepared = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)group_spool_free),
        .savepoints = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    groups->notary = notary_new(db, spec, charsets, error);
    groups->events = groups->notary ? binlog_events_open(db, from, error) : NULL;
    if (!groups->events || !enter_first_file(groups, spec->reached_by, error))
        g_clear_pointer(&groups, binlog_groups_close);
    return groups;
}

void binlog_groups_close(BinlogGroups *groups)
{
    g_clear_pointer(&groups->events, binlog_events_close);
    g_clear_pointer(&groups->notary, notary_free);
    g_clear_pointer(&groups->spool, group_spool_free);
    g_hash_table_unref(groups->prepared);
    g_hash_table_unref(groups->savepoints);
    g_free(groups);
}

static void discard(BinlogGroups *groups)
{
    g_clear_pointer(&groups->spool, group_spool_free);
}

static void begin(BinlogGroups *groups, const BinlogEvent *event)
{
    discard(groups);
    g_hash_table_remove_all(groups->savepoints);
    notary_begin(groups->notary);
    groups->spool = group_spool_new();
    groups->begin = (Moment){event->start, event->time};
    groups->has_exact_time = groups->awaits_commit = false;
    Bytes body = event->body;
    if (event->type == BINLOG_MARIADB_GTID) {
        bytes_take(&body, 12);
        groups->awaits_commit = !(bytes_byte(&body) & STANDS_ALONE);
    } else if (event->type == BINLOG_GTID || event->type == BINLOG_ANONYMOUS_GTID) {
        bytes_take(&body, COMMIT_TIME_AT);
        int64_t time = (int64_t)(bytes_little(&body, 7) % (UINT64_C(1) << 55));
        groups->has_exact_time = time != 0;
        groups->begin.time = time ? time : event->time;
    }
}

static void commit(BinlogGroups *groups, const BinlogEvent *event, BinlogGroup *group)
{
    if (!groups->has_exact_time)
        groups->begin.time = MAX(groups->begin.time, event->time);
    groups->begin.time = MAX(groups->begin.time, groups->file_time);
    group->begin = groups->begin;
    if (groups->begin.position >= groups->from && spool_count(groups->spool))
        group->spool = g_steal_pointer(&groups->spool);
    discard(groups);
}

/* It is kept under its id as XA COMMIT spells that, less the quotes. */
static bool prepare(BinlogGroups *groups, const BinlogEvent *event, BinlogGroup *group, GError **error)
{
    Bytes body = event->body;
    bool is_one_phase = bytes_byte(&body);
    int64_t format = bytes_signed(bytes_little(&body, 4), 4);
    size_t lengths[] = {0, 0};
    for (size_t part = 0; part < 2; part++)
        lengths[part] = bytes_little(&body, 4);
    g_autoptr(GString) id = g_string_new(NULL);
    for (size_t part = 0; part < 2; part++) {
        g_string_append_c(id, 'x');
        for (Bytes bytes = bytes_take(&body, lengths[part]); bytes.left;)
            g_string_append_printf(id, "%02x", bytes_byte(&bytes));
        g_string_append_c(id, ',');
    }
    if (body.is_bad)
        return binlog_damaged(groups->db, event->start, "a malformed XA PREPARE", error);
    if (is_one_phase)
        commit(groups, event, group);
    else
        g_hash_table_insert(groups->prepared, g_strdup_printf("%s%" G_GINT64_FORMAT, id->str, format),
                            g_steal_pointer(&groups->spool));
    return true;
}

static bool go_back(BinlogGroups *groups, GError **error)
{
    g_autoptr(GArray) files = binlog_ask_files(groups->db, error);
    if (!files)
        return false;
    int64_t oldest = binlog_file(BINLOG_FILE(files, 0)->end);
    if (binlog_position(oldest, BINLOG_FIRST_OFFSET) >= groups->first_read)
        return db_fail(groups->db, error, DAYBOOK_ERROR_STALE,
                       "the binlog was purged of the rows of an XA transaction that committed later");
    int64_t file = binlog_file(groups->first_read - BINLOG_FIRST_OFFSET - 1) - groups->files_back;
    groups->files_back = 2 * groups->files_back + 1;
    groups->first_read = binlog_position(MAX(file, oldest), BINLOG_FIRST_OFFSET);
    groups->from = groups->begin.position;
    discard(groups);
    g_hash_table_remove_all(groups->prepared);
    g_clear_pointer(&groups->events, binlog_events_close);
    groups->events = binlog_events_open(groups->db, groups->first_read, error);
    return groups->events != NULL;
}

static bool commit_prepared(BinlogGroups *groups, const BinlogEvent *event, const char *id,
                            BinlogGroup *group, GError **error)
{
    g_autofree void *key = NULL;
    void *spool = NULL;
    if (g_hash_table_steal_extended(groups->prepared, id, &key, &spool)) {
        discard(groups);
        groups->spool = spool;
    } else if (groups->begin.position >= groups->from) {
        return go_back(groups, error);
    }
    commit(groups, event, group);
    return true;
}

static bool roll_back_to(BinlogGroups *groups, const char *name, GError **error)
{
    void *count = NULL;
    if (!g_hash_table_lookup_extended(groups->savepoints, name, NULL, &count)) {
        spool_cancel(groups->spool, 0);
        return notary_doubt_all(groups->notary, groups->spool, error);
    }
    spool_cancel(groups->spool, GPOINTER_TO_SIZE(count));
    return true;
}

static bool take_statement(BinlogGroups *groups, const BinlogEvent *event, BinlogGroup *group, GError **error)
{
    g_autoptr(LoggedStatement) statement = notary_read_statement(groups->notary, event, error);
    if (!statement)
        return false;
    StatementRole role = logged_statement_role(statement);
    g_autofree char *subject = role >= STATEMENT_SAVEPOINT ? logged_statement_subject(statement) : NULL;
    switch (role) {
    case STATEMENT_BEGIN:
    case STATEMENT_XA_END:
        groups->awaits_commit = true;
        return true;
    case STATEMENT_COMMIT:
        commit(groups, event, group);
        return true;
    case STATEMENT_XA_ROLLBACK:
        g_hash_table_remove(groups->prepared, subject);
        G_GNUC_FALLTHROUGH;
    case STATEMENT_ROLLBACK:
        discard(groups);
        return true;
    case STATEMENT_SAVEPOINT:
        g_hash_table_insert(groups->savepoints, g_steal_pointer(&subject),
                            GSIZE_TO_POINTER(spool_count(groups->spool)));
        return true;
    case STATEMENT_ROLLBACK_TO:
        return roll_back_to(groups, subject, error);
    case STATEMENT_XA_COMMIT:
        return commit_prepared(groups, event, subject, group, error);
    default:
        if (!notary_note_statement(groups->notary, statement, groups->spool, error))
            return false;
        if (!groups->awaits_commit)
            commit(groups, event, group);
        return true;
    }
}

static bool take_inner_event(BinlogGroups *groups, const BinlogEvent *event, BinlogGroup *group,
                             GError **error)
{
    if (!groups->spool)
        return db_fail(groups->db, error, DAYBOOK_ERROR_STALE,
                       "the binlog was reset or replaced: offset %" G_GINT64_FORMAT
                       " of file %" G_GINT64_FORMAT " is in the middle of a transaction",
                       binlog_offset(event->start), binlog_file(event->start));
    switch (event->type) {
    case BINLOG_QUERY:
    case BINLOG_COMPRESSED_QUERY:
        return take_statement(groups, event, group, error);
    case BINLOG_XID:
        commit(groups, event, group);
        return true;
    case BINLOG_XA_PREPARE:
        return prepare(groups, event, group, error);
    default:
        return notary_note_event(groups->notary, event, groups->spool, error);
    }
}

static bool take_event(BinlogGroups *groups, const BinlogEvent *event, BinlogGroup *group, GError **error)
{
    switch (event->type) {
    case BINLOG_GTID:
    case BINLOG_ANONYMOUS_GTID:
    case BINLOG_TAGGED_GTID:
    case BINLOG_MARIADB_GTID:
        begin(groups, event);
        return true;
    case BINLOG_ROTATE:
        discard(groups); /* a crash can end a file in a transaction that never committed */
        groups->file_time = 0;
        return true;
    case BINLOG_FORMAT:
        groups->file_time = MAX(event->time, 1);
        return true;
    case BINLOG_INCIDENT: /* the server could not log something */
        if (!groups->spool)
            begin(groups, event);
        if (!notary_doubt_all(groups->notary, groups->spool, error))
            return false;
        if (!groups->awaits_commit)
            commit(groups, event, group);
        return true;
    case BINLOG_STOP:
    case BINLOG_INTVAR:
    case BINLOG_RAND:
    case BINLOG_USER_VAR:
    case BINLOG_BEGIN_LOAD:
    case BINLOG_APPEND_BLOCK:
    case BINLOG_DELETE_FILE:
    case BINLOG_IGNORABLE:
    case BINLOG_ROWS_QUERY:
    case BINLOG_PREVIOUS_GTIDS:
    case BINLOG_TRANSACTION_CONTEXT:
    case BINLOG_VIEW_CHANGE:
    case BINLOG_ANNOTATE:
    case BINLOG_CHECKPOINT:
    case BINLOG_GTID_LIST:
    case BINLOG_START_ENCRYPTION:
        return true;
    default:
        return event->flags & BINLOG_MAY_BE_IGNORED || take_inner_event(groups, event, group, error);
    }
}

bool binlog_groups_next(BinlogGroups *groups, int64_t deadline, BinlogGroup *group, GError **error)
{
    *group = (BinlogGroup){0};
    for (size_t count = 1; !group->spool; count++) {
        BinlogEvent event;
        /* Progress is news too, so then it takes only what has arrived. */
        if (!binlog_events_next(groups->events, group->end ? 0 : deadline, &event, error))
            return false;
        if (event.type == BINLOG_NOTHING)
            break;
        Position first_read = groups->first_read;
        if (!take_event(groups, &event, group, error))
            return false;
        bool went_back = groups->first_read != first_read;
        if (!groups->spool && !went_back && groups->file_time && event.end >= groups->from) {
            group->end = event.end;
            group->file_time = groups->file_time;
        }
        if (count % EVENTS_PER_LOOK_AT_CLOCK == 0 && g_get_monotonic_time() >= deadline)
            break;
    }
    return true;
}
