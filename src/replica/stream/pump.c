#include "replica/stream/pump.h"

#include "replica/day_ends.h"

enum {
    IDLE_MILLISECONDS = 50,
    LULL_MILLISECONDS = 5, /* with no event for this long, a batch is committed */
    LONGEST_BATCH_MICROS = 150000,
    IDLE_COMMIT_MICROS = 3000000, /* so that the source can let go of its log */
    /* A transaction reads the clock a little before its commit is in the log. */
    COMMIT_MARGIN_MICROS = 1000000,
};

static void pump_clear(Pump *pump)
{
    g_clear_pointer(&pump->capture, capture_close);
    batching_clear(&pump->batching);
    g_free(pump->survey);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pump, pump_clear)

static Position earliest(const Batching *batching, bool only_active)
{
    Position least = 0;
    for (guint i = 0; i < batching->tracks->len; i++) {
        const Track *track = TRACK(batching, i);
        for (Side side = 0; side < SIDES; side++) {
            Position at = track->member->at[side];
            if (at && (!only_active || track->is_active[side]) && (!least || at < least))
                least = at;
        }
    }
    return least;
}

static Position latest(const Batching *batching)
{
    Position most = 0;
    for (guint i = 0; i < batching->tracks->len; i++)
        for (Side side = 0; side < SIDES; side++)
            most = MAX(most, TRACK(batching, i)->member->at[side]);
    return most;
}

/* A copy that has no snapshot yet may still get any position. */
static bool confirm(Pump *pump, GError **error)
{
    const Copier *copier = pump->session->stream->copier;
    Position needed = MIN(earliest(&pump->batching, false), pump->batching.position);
    if (!pump->capture || !needed || (copier && !copier->has_moment))
        return true;
    return pump->capture->kind->confirm(pump->capture, pump->batching.position,
                                        copier ? MIN(needed, copier->moment.position) : needed, error);
}

/* Commits, and tells the source. As those of Batching, the steps from here on may fail with no error. */
static bool pump_commit(Pump *pump, GError **error)
{
    if (!batching_commit(&pump->batching, error))
        return false;
    pump->committed = g_get_monotonic_time();
    return confirm(pump, error);
}

/* The side that stands for the table at a position, or SIDES. */
static Side side_at(const Track *track, Position position)
{
    Side side = track->member->at[SIDE_LIVE] ? SIDE_LIVE : SIDE_STAGED;
    return track_takes(track, side, position) ? side : SIDES;
}

static bool end_days(Pump *pump, Position position, int64_t time, GError **error)
{
    const Session *session = pump->session;
    for (guint i = 0; i < pump->batching.tracks->len; i++) {
        const Track *track = TRACK(&pump->batching, i);
        Side side = side_at(track, position);
        if (side == SIDES || day_end_after(session->replica, track->member->as_of) > time)
            continue;
        Stillness stillness = {track->member->shape, track->names[side], track->member->as_of, time};
        if ((pump->batching.has_changes && !pump_commit(pump, error)) ||
            !day_ends_write(session->replica, session->target, &stillness, error))
            return false;
    }
    return true;
}

/* A table that is ahead of the stream has a later time already, and one that is stopped has no more
 * midnights. */
static int64_t next_midnight(const Pump *pump, Position position)
{
    int64_t since = INT64_MAX;
    for (guint i = 0; !pump->session->replica->setting->to && i < pump->batching.tracks->len; i++) {
        const Track *track = TRACK(&pump->batching, i);
        if (side_at(track, MAX(position,
                               MAX(track->member->at[SIDE_LIVE], track->member->at[SIDE_STAGED]))) != SIDES)
            since = MIN(since, track->member->as_of);
    }
    return since == INT64_MAX ? since : day_end_after(pump->session->replica, since);
}

/* Between transactions: the source's next change comes at `time` or later, and at `position` or after. */
static bool pump_pass_time(Pump *pump, Position position, int64_t time, GError **error)
{
    bool ends_days = time >= pump->midnight;
    if (ends_days && !end_days(pump, position, time, error))
        return false;
    for (guint i = 0; i < pump->batching.tracks->len; i++) {
        const Track *track = TRACK(&pump->batching, i);
        if (side_at(track, position) != SIDES)
            track->member->as_of = MAX(track->member->as_of, time);
    }
    if (ends_days)
        pump->midnight = next_midnight(pump, position);
    return true;
}

/* The rows that follow have NULL for a column that they lack. That is right only if it was added later.
 * Rows that the source cannot account for are never right. */
static void mend_lacking(Pump *pump, Member *member, const Event *event, Position position)
{
    const Copier *copier = pump->session->stream->copier;
    bool will_be_copied = copier_job(copier, member->name)
                              ? !copier->has_moment || position < copier->moment.position
                              : member->wants_copy || position < member->at[SIDE_STAGED];
    if ((position < member->whole_from && !event->needs_copy) || will_be_copied)
        return;
    session_copy_again(pump->session, member);
    pump->batching.is_whole = pump->must_end = true;
}

static bool take_alteration(Pump *pump, const Event *event, GError **error)
{
    Session *session = pump->session;
    const Track *track = TRACK(&pump->batching, event->table);
    Member *member = track->member;
    Position position = pump->is_inside ? pump->begun.position : pump->batching.position;
    if (!track_takes(track, SIDE_LIVE, position) && !track_takes(track, SIDE_STAGED, position))
        return true;
    const TableSetting *setting = session_mapping(session, member)->setting;
    g_autoptr(GError) failure = NULL;
    g_autoptr(Shape) whole = shape_read(session->source, member->shape->quoted, &failure);
    g_autoptr(Shape) now = whole ? shape_narrow(whole, setting->skip, setting->key, &failure) : NULL;
    if (failure && failure->code != DAYBOOK_ERROR_QUERY) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    g_autofree char *why = NULL;
    ShapeChange change = now ? shape_compare(member->shape, now, &why) : SHAPE_UNSAFE;
    if (change == SHAPE_UNSAFE)
        return stream_halt_later(session->stream, member, HALT_SCHEMA, position,
                                 session_unsafe(session, member, failure ? failure->message : why));
    if (change == SHAPE_SAME && (event->lacks_column || event->needs_copy))
        mend_lacking(pump, member, event, position);
    return change == SHAPE_SAME;
}

static bool take_event(Pump *pump, const Event *event, GError **error)
{
    switch (event->kind) {
    case EVENT_BEGIN:
        if (!pump_pass_time(pump, event->moment.position, event->moment.time, error))
            return false;
        pump->begun = event->moment;
        pump->is_inside = true;
        if (!pump->batching.has_changes)
            pump->first_change = g_get_monotonic_time();
        return true;
    case EVENT_ROW:
    case EVENT_TRUNCATE:
        return batching_add(&pump->batching, event, pump->begun.position, error);
    case EVENT_ALTERED:
        return take_alteration(pump, event, error);
    case EVENT_COMMIT:
    case EVENT_PROGRESS:
        pump->is_inside = false;
        pump->batching.position = MAX(pump->batching.position, event->moment.position);
        return event->kind == EVENT_COMMIT || !event->moment.time ||
               pump_pass_time(pump, pump->batching.position, event->moment.time, error);
    default:
        return true;
    }
}

static bool is_copying(const Pump *pump)
{
    for (guint i = 0; i < pump->batching.tracks->len; i++) {
        const Member *member = TRACK(&pump->batching, i)->member;
        if (member_awaits_copy(member) || (member->at[SIDE_STAGED] && !member->halt && !member->is_paused))
            return true;
    }
    return pump->session->stream->copier != NULL;
}

static bool reach_mark(Pump *pump, GError **error)
{
    const Stream *stream = pump->session->stream;
    bool is_settled = !is_copying(pump) && !pump->must_end;
    pump->is_done = is_settled && stream->options->until_caught_up;
    int64_t margin = pump->session->replica->capture->has_history ? COMMIT_MARGIN_MICROS : 0;
    if ((pump->capture &&
         !pump_pass_time(pump, pump->batching.position, pump->mark.moment.time - margin, error)) ||
        ((pump->batching.has_changes || pump->is_done) && !pump_commit(pump, error)))
        return false;
    gauge_reach(stream->gauge, is_settled ? pump->mark.taken : 0);
    pump->mark.taken = 0;
    return true;
}

static bool is_commit_due(const Pump *pump, bool is_lull, int64_t now)
{
    const Batching *batching = &pump->batching;
    if (batching->has_changes)
        return is_lull || batching->is_open || pump->must_end ||
               now - pump->first_change >= LONGEST_BATCH_MICROS;
    return batching->is_whole || (now - pump->committed >= IDLE_COMMIT_MICROS && earliest(batching, true) &&
                                  earliest(batching, true) < batching->position);
}

static bool between_transactions(Pump *pump, bool is_lull, int64_t now, GError **error)
{
    if (pump->has_hidden && batching_can_reveal(&pump->batching)) {
        pump->must_end = true;
        return batching_reveal(&pump->batching, error);
    }
    if (pump->mark.taken && pump->batching.position >= pump->mark.moment.position && !reach_mark(pump, error))
        return false;
    return !is_commit_due(pump, is_lull, now) || pump_commit(pump, error);
}

/* Only the tables that needed the changes from `from` have lost any. */
static bool lose_earliest(Pump *pump, Position from, const GError *failure, GError **error)
{
    Session *session = pump->session;
    for (guint i = 0; i < pump->batching.tracks->len; i++) {
        Member *member = TRACK(&pump->batching, i)->member;
        bool has_live = member->at[SIDE_LIVE] && member->at[SIDE_LIVE] <= from;
        bool has_staged = member->at[SIDE_STAGED] && member->at[SIDE_STAGED] <= from;
        if (has_staged)
            session_copy_again(session, member);
        if (has_live && (member->wants_copy || member->at[SIDE_STAGED]))
            member->at[SIDE_LIVE] = 0;
        else if (has_live)
            session_lose(session, member, failure->message);
    }
    return ledger_save(session->ledger, session->target, error);
}

/* A table's time moves on only with the side that stands for it. */
static int64_t time_at(const Batching *batching, Position position)
{
    int64_t time = 0;
    for (guint i = 0; i < batching->tracks->len; i++) {
        const Track *track = TRACK(batching, i);
        Side side = side_at(track, position);
        if (side != SIDES && track->member->at[side] == position)
            time = MAX(time, track->member->as_of);
    }
    return time;
}

static bool start_capture(Pump *pump, CaptureSpec *spec, CaptureTable *tables, GError **error)
{
    const Batching *batching = &pump->batching;
    for (guint i = 0; i < batching->tracks->len; i++) {
        const Track *track = TRACK(batching, i);
        const Member *member = track->member;
        tables[i] =
            (CaptureTable){member->shape, track->is_active[SIDE_LIVE] || track->is_active[SIDE_STAGED],
                           member->halt || member->is_paused || member->wants_copy ||
                               (member->at[SIDE_STAGED] && !track->is_active[SIDE_STAGED])};
        pump->has_hidden |= track->is_active[SIDE_STAGED];
    }
    Position from = earliest(batching, true) ? earliest(batching, true) : earliest(batching, false);
    pump->batching.position = from;
    spec->reached_by = time_at(batching, from);
    pump->midnight = next_midnight(pump, from);
    const CaptureKind *kind = pump->session->replica->capture;
    if (from)
        pump->capture = kind->start(spec, kind->has_history ? from : latest(batching), error);
    pump->batching.capture = pump->capture;
    return !from || pump->capture;
}

static bool run(Pump *pump, GError **error)
{
    while (pump->is_inside || !(pump->must_end || pump->is_done)) {
        int64_t now = g_get_monotonic_time();
        if (now >= pump->next_round && !pump_make_round(pump, error))
            return false;
        Event event = {.kind = EVENT_NONE};
        int wait = pump->batching.has_changes ? LULL_MILLISECONDS : IDLE_MILLISECONDS;
        if (!pump->capture)
            g_usleep((gulong)wait * G_TIME_SPAN_MILLISECOND);
        else if (!pump->capture->kind->next(pump->capture, wait, &event, error) ||
                 !take_event(pump, &event, error))
            return false;
        if (!pump->is_inside && !between_transactions(pump, event.kind == EVENT_NONE, now, error))
            return false;
    }
    return true;
}

bool session_pump(Session *session, bool *is_done, GError **error)
{
    const Replica *replica = session->replica;
    g_autofree CaptureTable *tables = g_new(CaptureTable, session->ledger->members->len);
    CaptureSpec spec = {replica->source, replica->setting, session->ledger->capture, tables, .count = 0};
    g_auto(Pump) pump = {session, batching_new(session), .survey = mappings_spell(session->mappings),
                         .source = {.backlog = -1, .retained = -1}, .committed = g_get_monotonic_time()};
    spec.count = pump.batching.tracks->len;
    g_autoptr(GError) failure = NULL;
    bool is_started = start_capture(&pump, &spec, tables, &failure);
    Position from = pump.batching.position;
    session->stream->has_begun = true;
    if (is_started && run(&pump, &failure)) {
        *is_done = pump.is_done;
        gauge_read(session->stream->gauge, session->ledger, session->stream->copier, &pump.source, 0);
        return true;
    }
    if (!failure)
        return true;
    if (failure->code == DAYBOOK_ERROR_STALE && pump.batching.position == from && !pump.batching.is_open)
        return lose_earliest(&pump, from, failure, error);
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}
