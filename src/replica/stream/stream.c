#include "replica/stream/session.h"

enum {
    FIRST_PAUSE_MICROS = 100000, /* it doubles */
    LONGEST_PAUSE_MICROS = 10000000,
    COPY_PAUSE_MICROS = 2000000,
    NAP_MICROS = 20000,
    /* How long --until-caught-up goes on trying, once it has begun. */
    PATIENCE_MICROS = 60000000,
};

void stream_say(Stream *stream, const char *label, const char *hint, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    bool is_event = g_str_equal(label, "note") || g_str_equal(label, "copied");
    if (is_event || g_hash_table_add(stream->said, g_strdup(message)))
        stream->options->on_news(label, message, hint);
}

bool stream_halt_later(Stream *stream, const Member *member, Halt halt, Position at, GError *reason)
{
    g_free(stream->pending.table);
    g_clear_error(&stream->pending.reason);
    stream->pending = (PendingHalt){g_strdup(member->name), halt, at, reason};
    return false;
}

bool stream_blame(const Session *session, const Member *member, GError *failure, GError **error)
{
    if (failure->code != DAYBOOK_ERROR_INPUT && failure->code != DAYBOOK_ERROR_QUERY) {
        g_propagate_error(error, failure);
        return false;
    }
    GError *reason = session_refusal(session, member, failure);
    g_error_free(failure);
    return stream_halt_later(session->stream, member, HALT_REFUSED, 0, reason);
}

static Charter *take_charter(Stream *stream)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&stream->mutex);
    stream->has_news = false;
    return charter_ref(stream->next_charter);
}

static size_t tell_halts(Stream *stream, const Ledger *ledger)
{
    size_t count = 0;
    for (guint i = 0; i < ledger->members->len; i++) {
        const Member *member = LEDGER_MEMBER(ledger, i);
        if (member->halt)
            stream_say(stream, "error", member->hint, "%s", member->message);
        count += member->halt != HALT_NONE;
    }
    return count;
}

/* The other tables go on while a copy that failed waits for its next try. */
static bool take_copy_failure(Stream *stream, GError **error)
{
    if (!stream->copier || !stream->copier->has_ended || !stream->copier->failure)
        return true;
    g_autoptr(GError) failure = g_steal_pointer(&stream->copier->failure);
    stream->copy_after = g_get_monotonic_time() + COPY_PAUSE_MICROS;
    g_prefix_error(&failure, "the copy failed: ");
    if (stream->options->until_caught_up) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    gauge_fail(stream->gauge, NULL, failure);
    stream_say(stream, "error", error_get_hint(failure), "%s", failure->message);
    return true;
}

static bool run_session(Stream *stream, bool *is_done, GError **error)
{
    g_auto(Session) session = {stream, take_charter(stream), .number = stream->number,
                               .overwrites = stream->options->overwrites && !stream->has_begun};
    session.replica = session.charter->replica;
    bool is_retired = !(charter_streams(session.charter) >> (stream->number - 1) & 1);
    if (is_retired)
        g_clear_pointer(&stream->copier, copier_free);
    if (!take_copy_failure(stream, error) || !session_survey(&session, error))
        return false;
    if (!session_prepare(&session, error))
        return *error == NULL;
    *is_done = is_retired;
    tell_halts(stream, session.ledger);
    if (is_retired || !session_pump(&session, is_done, error))
        return is_retired;
    size_t n_halted = *is_done ? tell_halts(stream, session.ledger) : 0;
    return n_halted == 0 || error_set(error, DAYBOOK_ERROR_INPUT, "%zu %s of %s %s stopped", n_halted,
                                      n_halted == 1 ? "table" : "tables", session.replica->setting->name,
                                      n_halted == 1 ? "is" : "are");
}

/* What is wrong from the start is the caller's to mend. Later, a service tries again whatever happens. */
static bool is_final(const Stream *stream, const GError *failure, int64_t failing_for)
{
    bool may_pass = failure->code == DAYBOOK_ERROR_BUSY || failure->code == DAYBOOK_ERROR_STALE ||
                    (failure->code == DAYBOOK_ERROR_UNREACHABLE &&
                     (stream->has_begun || !stream->options->until_caught_up));
    if (stream->options->until_caught_up)
        return !may_pass || failing_for > PATIENCE_MICROS;
    return failure->code == DAYBOOK_ERROR_DENIED || (!may_pass && !stream->has_begun);
}

static void rest(const Stream *stream, int64_t micros)
{
    for (; micros > 0 && !stream->has_news && !stream->is_ending; micros -= NAP_MICROS)
        g_usleep(NAP_MICROS);
}

static void *run_stream(void *data)
{
    Stream *stream = data;
    int64_t failing_for = 0;
    for (bool is_done = false; !is_done && !stream->is_ending;) {
        g_autoptr(GError) failure = NULL;
        int64_t started = g_get_monotonic_time();
        if (run_session(stream, &is_done, &failure))
            continue;
        if (g_get_monotonic_time() - started > LONGEST_PAUSE_MICROS) {
            failing_for = 0;
            g_hash_table_remove_all(stream->said);
        }
        if (is_done || is_final(stream, failure, failing_for)) {
            gauge_fail(stream->gauge, is_done ? NULL : "failed", failure);
            stream->failure = g_steal_pointer(&failure);
            break;
        }
        gauge_fail(stream->gauge, "retrying", failure);
        stream_say(stream, "warning", error_get_hint(failure), "%s; trying again", failure->message);
        int64_t pause = CLAMP(failing_for / 2, FIRST_PAUSE_MICROS, LONGEST_PAUSE_MICROS);
        rest(stream, pause);
        failing_for += pause;
    }
    g_clear_pointer(&stream->copier, copier_free);
    stream->has_ended = true;
    return NULL;
}

Stream *stream_start(Charter *charter, unsigned number, const StreamOptions *options)
{
    Stream *stream = g_new(Stream, 1);
    *stream = (Stream){number, options, .next_charter = charter_ref(charter), .gauge = gauge_new(number),
                       .said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    g_mutex_init(&stream->mutex);
    stream->thread = g_thread_new("stream", run_stream, stream);
    return stream;
}

void stream_free(Stream *stream)
{
    stream->is_ending = true;
    g_thread_join(stream->thread);
    charter_unref(stream->next_charter);
    gauge_free(stream->gauge);
    g_hash_table_unref(stream->said);
    g_free(stream->pending.table);
    g_clear_error(&stream->pending.reason);
    g_clear_error(&stream->failure);
    g_mutex_clear(&stream->mutex);
    g_free(stream);
}

void stream_follow(Stream *stream, Charter *charter)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&stream->mutex);
    charter_unref(stream->next_charter);
    stream->next_charter = charter_ref(charter);
    stream->has_news = true;
}

bool stream_has_ended(const Stream *stream)
{
    return stream->has_ended;
}

const GError *stream_failure(const Stream *stream)
{
    return stream->failure;
}

json_t *stream_report(Stream *stream)
{
    return gauge_report(stream->gauge);
}
