/* The connection on which a slot's changes arrive. The server sends a transaction once it has committed, and
 * until then keeps it on its own disk. */
#include "replica/capture/pgoutput.h"
#include "replica/capture/pgoutput_decoder.h"

#include <poll.h>
#include <sys/ioctl.h>

/* The reader may be busy with the target for long. A timeout of 0 would make the server look for replies
 * after each row. Its TCP keepalives free the slot of a reader that has vanished. */
#define SENDER_SETTINGS                                                                                      \
    "SET TimeZone = 'UTC'; SET wal_sender_timeout = '24h'; SET statement_timeout = 0;"                       \
    " SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3;"         \
    " SELECT scale(0::money::numeric) AS money_scale"

enum {
    TRICKLE_BYTES = 4096,
    NAP_MICROS = 1000,
    MOST_AHEAD = 24 << 20,
};

typedef struct {
    Capture capture;
    const char *name;
    Db *sender;
    PgoutputDecoder *decoder;
    char *message;   /* that the last event points into */
    size_t received; /* bytes since the socket was last read */
    int64_t ahead;   /* about how many bytes libpq holds that have not been given */
    bool is_in_transaction;
    Position seen; /* every transaction before it has been given */
    Position applied, confirmed;
    Position located; /* by the last call, or 0 */
} Reader;

void pgoutput_close(Capture *capture)
{
    Reader *reader = (Reader *)capture;
    PQfreemem(reader->message);
    g_clear_pointer(&reader->decoder, pgoutput_decoder_free);
    g_clear_pointer(&reader->sender, db_close);
    g_free(reader);
}

/* Asked for a position that the slot has passed, the server would silently start later. */
static bool check_slot(Db *db, const char *name, Position from, const PgoutputSlot *slot, GError **error)
{
    const char *problem = !slot->exists || slot->is_foreign ? "is gone"
                          : slot->is_lost ? "has lost changes, since it passed max_slot_wal_keep_size"
                          : slot->confirmed > from ? "is ahead of the position that the target has"
                                                   : NULL;
    return !problem || db_fail(db, error, DAYBOOK_ERROR_STALE, "the slot %s %s", name, problem);
}

static bool check_log(Db *sender, Position from, GError **error)
{
    g_autoptr(PGresult) system = postgres_script(sender, "IDENTIFY_SYSTEM", error);
    return system && (pgoutput_position(pgoutput_text(system, 0, "xlogpos")) >= from ||
                      db_fail(sender, error, DAYBOOK_ERROR_STALE,
                              "the log ends before the position that the target has, as after a restore"));
}

/* A slot, a publication or a file of the log that is missing makes it stale. */
static bool fail_reading(const Reader *reader, const PGresult *result, GError **error)
{
    static const char *const losses[] = {"42704", "55000", "58P01", NULL};
    const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    if (state && g_strv_contains(losses, state))
        return db_fail(reader->sender, error, DAYBOOK_ERROR_STALE, "%s",
                       PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY));
    if (!state && !*PQerrorMessage(postgres_connection(reader->sender)))
        return db_fail(reader->sender, error, DAYBOOK_ERROR_UNREACHABLE, "the server is shutting down");
    return postgres_fail(reader->sender, result, error);
}

static bool begin_reading(Reader *reader, const CaptureSpec *spec, Position from, GError **error)
{
    reader->sender = postgres_connect_sender(spec->source, error);
    g_autoptr(PGresult) settings =
        reader->sender ? postgres_script(reader->sender, SENDER_SETTINGS, error) : NULL;
    if (!settings || !check_log(reader->sender, from, error))
        return false;
    reader->decoder = pgoutput_decoder_new(spec, (int)pgoutput_number(settings, 0, "money_scale"));
    g_autofree char *command =
        g_strdup_printf("START_REPLICATION SLOT %s LOGICAL %X/%X (proto_version '1', publication_names '%s')",
                        spec->name, (unsigned)(from >> 32), (unsigned)from, spec->name);
    g_autoptr(PGresult) result = PQexec(postgres_connection(reader->sender), command);
    return PQresultStatus(result) == PGRES_COPY_BOTH || fail_reading(reader, result, error);
}

/* The slot is checked again once it is held, when nobody else can move it. */
Capture *pgoutput_start(const CaptureSpec *spec, Position from, GError **error)
{
    Reader *reader = g_new(Reader, 1);
    *reader = (Reader){.capture = {&pgoutput_capture}, .name = spec->name, .seen = from};
    g_autoptr(Capture) capture = &reader->capture;
    g_autoptr(Db) db = db_connect(spec->source, error);
    PgoutputSlot slot;
    if (!db || !pgoutput_await_slot(db, spec->name, &slot, error) ||
        !check_slot(db, spec->name, from, &slot, error) || !begin_reading(reader, spec, from, error) ||
        !pgoutput_read_slot(db, spec->name, &slot, error) || !check_slot(db, spec->name, from, &slot, error))
        return NULL;
    reader->confirmed = slot.confirmed;
    return g_steal_pointer(&capture);
}

/* The slot moves to `flushed`, unless that is 0. */
static bool send_status(const Reader *reader, Position flushed, bool wants_reply, GError **error)
{
    const int64_t numbers[] = {GINT64_TO_BE(reader->seen), GINT64_TO_BE(flushed),
                               GINT64_TO_BE(reader->applied),
                               GINT64_TO_BE(g_get_real_time() - PGOUTPUT_EPOCH)};
    char status[sizeof numbers + 2] = {'r'};
    *(char *)mempcpy(status + 1, numbers, sizeof numbers) = (char)wants_reply;
    PGconn *connection = postgres_connection(reader->sender);
    return (PQputCopyData(connection, status, sizeof status) == 1 && PQflush(connection) == 0) ||
           fail_reading(reader, NULL, error);
}

/* A server that shuts down waits until all that it sent is flushed or, if the reply names no such position,
 * received. So a table that is paused must not show in the reply. */
static bool take_keepalive(Reader *reader, Wire *wire, Event *event, GError **error)
{
    Position sent = (Position)wire_number(wire, 8);
    wire_bytes(wire, 8);
    if (!reader->is_in_transaction) {
        reader->seen = MAX(reader->seen, sent);
        *event = (Event){.kind = EVENT_PROGRESS, .moment = {.position = reader->seen}};
    }
    return !wire_number(wire, 1) || send_status(reader, 0, false, error);
}

static bool take_message(Reader *reader, size_t length, Event *event, GError **error)
{
    Wire wire = {reader->message, reader->message + length, false};
    uint64_t kind = wire_number(&wire, 1);
    reader->received += length;
    reader->ahead = MAX(reader->ahead - (int64_t)length, 0);
    if (kind == 'k')
        return take_keepalive(reader, &wire, event, error);
    /* Two positions and a time come before the plugin's own message. */
    if (kind != 'w' || !wire_bytes(&wire, 3 * sizeof(int64_t)) ||
        !pgoutput_decode(reader->decoder, wire, event))
        return db_fail(reader->sender, error, DAYBOOK_ERROR_FAILED, "the slot %s sent a malformed message",
                       reader->name);
    if (event->kind == EVENT_BEGIN || event->kind == EVENT_COMMIT)
        reader->is_in_transaction = event->kind == EVENT_BEGIN;
    if (event->kind == EVENT_COMMIT)
        reader->seen = MAX(reader->seen, event->moment.position);
    return true;
}

/* The server sends each message by itself, and waking for each costs both sides more than reading it. So a
 * reader that keeps up lets some gather. TLS may hold bytes that the socket no longer shows, so it waits on
 * the socket only after a read that brought no message. */
static void wait_for_bytes(const Reader *reader, bool has_read, int64_t micros)
{
    struct pollfd socket = {.fd = PQsocket(postgres_connection(reader->sender)), .events = POLLIN};
    if (has_read && reader->received == 0)
        poll(&socket, 1, (int)((micros + 999) / 1000));
    else if (reader->received > 0 && reader->received < TRICKLE_BYTES)
        g_usleep(NAP_MICROS);
}

bool pgoutput_next(Capture *capture, int milliseconds, Event *event, GError **error)
{
    Reader *reader = (Reader *)capture;
    PGconn *connection = postgres_connection(reader->sender);
    *event = (Event){.kind = EVENT_NONE};
    if (pgoutput_decode_more(reader->decoder, event))
        return true;
    for (int64_t deadline = 0; event->kind == EVENT_NONE;) {
        g_clear_pointer(&reader->message, PQfreemem);
        int length = PQgetCopyData(connection, &reader->message, true);
        if (length < 0) {
            g_autoptr(PGresult) result = PQgetResult(connection);
            return fail_reading(reader, result, error);
        }
        if (length > 0) {
            if (!take_message(reader, (size_t)length, event, error))
                return false;
            continue;
        }
        int64_t now = g_get_monotonic_time();
        if (deadline && now >= deadline)
            break;
        if (milliseconds > 0)
            wait_for_bytes(reader, deadline != 0, deadline - now);
        deadline = deadline ? deadline : now + milliseconds * G_TIME_SPAN_MILLISECOND;
        reader->received = 0;
        reader->ahead = 0;
        if (!PQconsumeInput(connection))
            return fail_reading(reader, NULL, error);
    }
    return true;
}

static int bytes_waiting(const PGconn *connection)
{
    int count;
    return ioctl(PQsocket(connection), FIONREAD, &count) == 0 ? count : 0;
}

/* libpq's buffer grows to hold them. A failure shows at the next read. */
void pgoutput_read_ahead(Capture *capture, const atomic_bool *is_enough)
{
    Reader *reader = (Reader *)capture;
    PGconn *connection = postgres_connection(reader->sender);
    while (!*is_enough && reader->ahead < MOST_AHEAD) {
        int waiting = bytes_waiting(connection);
        if (waiting && !PQconsumeInput(connection))
            return;
        int left = bytes_waiting(connection);
        reader->ahead += MAX(waiting - left, 0);
        if (left < TRICKLE_BYTES)
            g_usleep((gulong)2 * NAP_MICROS);
    }
}

/* The server decodes only what is flushed, and the end of its log may stay unflushed for many seconds. A
 * commit that holds nothing but an empty message flushes it. */
static bool flush_log(Db *db, GError **error)
{
    g_autoptr(PGresult) result = postgres_script(
        db, "SET LOCAL synchronous_commit = local; SELECT pg_logical_emit_message(true, 'daybook', '')",
        error);
    return result != NULL;
}

/* The moment is the end of what is inserted into the log, since with synchronous_commit off a transaction has
 * committed before it is flushed. A busy server has flushed it by the next call. */
bool pgoutput_locate(Capture *capture, Db *db, SourceState *state, GError **error)
{
    Reader *reader = (Reader *)capture;
    g_autoptr(PGresult) log =
        postgres_query(db,
                       "SELECT (extract(epoch FROM now()) * 1000000)::bigint AS time, "
                       "pg_current_wal_insert_lsn() AS inserted,"
                       " pg_current_wal_flush_lsn() AS flushed,"
                       " (SELECT restart_lsn FROM pg_replication_slots WHERE slot_name = $1) AS kept",
                       (const char *const[]){reader->name, NULL}, error);
    if (!log)
        return false;
    Position end = pgoutput_position(pgoutput_text(log, 0, "inserted"));
    Position kept = pgoutput_position(pgoutput_text(log, 0, "kept"));
    Position awaited = reader->located ? reader->located : end;
    reader->located = end;
    *state = (SourceState){.moment = {end, pgoutput_number(log, 0, "time")},
                           .backlog = MAX(end - reader->seen, 0),
                           .retained = kept ? end - kept : -1};
    return (pgoutput_position(pgoutput_text(log, 0, "flushed")) >= awaited || flush_log(db, error)) &&
           send_status(reader, reader->confirmed, true, error);
}

bool pgoutput_confirm(Capture *capture, Position applied, Position needed, GError **error)
{
    Reader *reader = (Reader *)capture;
    reader->applied = applied;
    if (MIN(needed, reader->seen) <= reader->confirmed)
        return true;
    reader->confirmed = MIN(needed, reader->seen);
    return send_status(reader, reader->confirmed, false, error);
}
