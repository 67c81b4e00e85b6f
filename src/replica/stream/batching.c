#include "replica/stream/batching.h"

#define MOST_BYTES ((size_t)48 << 20)
/* A batch of this size takes long enough to be worth a thread that reads on. */
#define LARGE_BYTES ((size_t)512 << 10)

static void track_clear(void *data)
{
    Track *track = data;
    for (Side side = 0; side < SIDES; side++) {
        g_free(track->names[side]);
        g_clear_pointer(&track->changes[side], change_set_free);
    }
}

/* A hidden copy waits for those that are still being made, so that the log is read again only once. */
static Track track_of(Session *session, Member *member)
{
    Track track = {member, .names = {g_strdup(member->target), session_hidden(session, member)},
                   .applied = gauge_counter(session->stream->gauge, member->name)};
    for (Side side = 0; side < SIDES; side++) {
        track.is_active[side] =
            member_takes(member, side, member->at[side]) && (side == SIDE_LIVE || !session->stream->copier);
        track.changes[side] = track.is_active[side] ? change_set_new(member->shape) : NULL;
    }
    return track;
}

Batching batching_new(Session *session)
{
    Batching batching = {session, .tracks = g_array_new(false, false, sizeof(Track))};
    g_array_set_clear_func(batching.tracks, track_clear);
    for (guint i = 0; i < session->ledger->members->len; i++) {
        Member *member = LEDGER_MEMBER(session->ledger, i);
        if (!member_has_position(member) && !member_awaits_copy(member))
            continue;
        Track track = track_of(session, member);
        g_array_append_val(batching.tracks, track);
    }
    return batching;
}

void batching_clear(Batching *batching)
{
    g_array_unref(batching->tracks);
}

typedef struct {
    Capture *capture;
    atomic_bool is_enough;
    GThread *thread;
} ReadAhead;

static void *read_ahead(void *data)
{
    ReadAhead *ahead = data;
    ahead->capture->kind->read_ahead(ahead->capture, &ahead->is_enough);
    return NULL;
}

static void read_ahead_end(ReadAhead *ahead)
{
    ahead->is_enough = true;
    g_clear_pointer(&ahead->thread, g_thread_join);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ReadAhead, read_ahead_end)

static bool write_changes(Batching *batching, GError **error)
{
    Session *session = batching->session;
    g_auto(ReadAhead) ahead = {.capture = batching->capture};
    if (batching->bytes >= LARGE_BYTES && ahead.capture->kind->read_ahead)
        ahead.thread = g_thread_new("read ahead", read_ahead, &ahead);
    if (!batching->is_open && !ledger_begin(session->ledger, session->target, error))
        return false;
    batching->is_open = true;
    batching->bytes = 0;
    for (guint i = 0; i < batching->tracks->len; i++) {
        const Track *track = TRACK(batching, i);
        GError *failure = NULL;
        for (Side side = 0; side < SIDES; side++)
            if (track->changes[side] &&
                !change_set_write(track->changes[side], session->target, track->names[side], &failure))
                return stream_blame(session, track->member, failure, error);
    }
    return true;
}

bool batching_add(Batching *batching, const Event *event, Position position, GError **error)
{
    const Track *track = TRACK(batching, event->table);
    bool is_taken = false;
    for (Side side = 0; side < SIDES; side++) {
        if (!track_takes(track, side, position))
            continue;
        is_taken = true;
        if (event->kind == EVENT_TRUNCATE)
            change_set_truncate(track->changes[side]);
        else
            batching->bytes += change_set_add(track->changes[side], event->before, event->after);
    }
    *track->applied += is_taken;
    batching->has_changes |= is_taken;
    return batching->bytes < MOST_BYTES || write_changes(batching, error);
}

static void advance(const Batching *batching)
{
    for (guint i = 0; i < batching->tracks->len; i++) {
        const Track *track = TRACK(batching, i);
        Member *member = track->member;
        Position reached = member->halt ? MIN(batching->position, member->halt_at) : batching->position;
        for (Side side = 0; side < SIDES; side++)
            if (track->is_active[side] && member->at[side])
                member->at[side] = MAX(member->at[side], reached);
    }
}

static bool commit_ledger(Batching *batching, GError **error)
{
    bool is_whole = batching->is_whole;
    batching->is_open = batching->has_changes = batching->is_whole = false;
    return ledger_commit(batching->session->ledger, batching->session->target, is_whole, error);
}

bool batching_commit(Batching *batching, GError **error)
{
    if (!write_changes(batching, error))
        return false;
    advance(batching);
    return commit_ledger(batching, error);
}

static bool is_revealed(const Track *track)
{
    return track->is_active[SIDE_STAGED] && track->member->at[SIDE_STAGED] && !track->member->halt;
}

bool batching_can_reveal(const Batching *batching)
{
    bool has_any = false;
    for (guint i = 0; i < batching->tracks->len; i++) {
        const Track *track = TRACK(batching, i);
        for (Side side = 0; side < SIDES; side++)
            if (track->is_active[side] && track->member->at[side] > batching->position)
                return false;
        if (member_awaits_copy(track->member))
            return false;
        has_any |= is_revealed(track);
    }
    return has_any;
}

static Replacement replacement_of(const Track *track)
{
    return (Replacement){track->names[SIDE_LIVE], track->names[SIDE_STAGED], track->member->shape,
                         track->member->is_alike};
}

/* A table is recorded as the replica's own before it is made. Somebody may have made one of that name
 * meanwhile. */
static bool claim_name(Session *session, const Member *member, GError **error)
{
    bool is_there = false;
    if (!g_hash_table_contains(session->ledger->made, member->target) && !member->may_overwrite &&
        !target_has(session->target, member->target, &is_there, error))
        return false;
    if (is_there)
        return error_set(error, DAYBOOK_ERROR_INPUT,
                         "the target now has a table %s, which this replica did not make", member->target);
    g_hash_table_add(session->ledger->made, g_strdup(member->target));
    return true;
}

/* Somebody may have dropped a column of the table that is kept. */
static bool prepare_replacement(Target *target, const Replacement *replacement, GError **error)
{
    bool is_kept = false;
    return (!replacement->is_alike || target_has(target, replacement->table, &is_kept, error)) &&
           (!is_kept ||
            target_widen(target, replacement->table, replacement->shape, replacement->shape, error)) &&
           target_prepare_replacement(target, replacement, error);
}

typedef enum {
    STEP_CLAIM,
    STEP_PREPARE,
    STEP_REPLACE,
} RevealStep;

static bool take_step(Batching *batching, RevealStep step, GError **error)
{
    Session *session = batching->session;
    for (guint i = 0; i < batching->tracks->len; i++) {
        const Track *track = TRACK(batching, i);
        Replacement replacement = replacement_of(track);
        GError *failure = NULL;
        if (is_revealed(track) &&
            !(step == STEP_CLAIM     ? claim_name(session, track->member, &failure)
              : step == STEP_PREPARE ? prepare_replacement(session->target, &replacement, &failure)
                                     : target_replace(session->target, &replacement, &failure)))
            return stream_blame(session, track->member, failure, error);
    }
    return true;
}

bool batching_reveal(Batching *batching, GError **error)
{
    Session *session = batching->session;
    if (!batching_commit(batching, error) || !take_step(batching, STEP_CLAIM, error) ||
        !ledger_save(session->ledger, session->target, error) || !take_step(batching, STEP_PREPARE, error) ||
        !ledger_begin(session->ledger, session->target, error) || !take_step(batching, STEP_REPLACE, error))
        return false;
    g_autoptr(GPtrArray) revealed = g_ptr_array_new();
    for (guint i = 0; i < batching->tracks->len; i++) {
        Member *member = TRACK(batching, i)->member;
        if (!is_revealed(TRACK(batching, i)))
            continue;
        member->at[SIDE_LIVE] = member->at[SIDE_STAGED];
        member->at[SIDE_STAGED] = 0;
        member->is_alike = true;
        member->may_reshape = member->may_overwrite = false;
        g_ptr_array_add(revealed, member);
    }
    batching->is_whole = true;
    if (!commit_ledger(batching, error))
        return false;
    for (guint i = 0; i < revealed->len; i++)
        stream_say(session->stream, "copied", NULL, "%s to %s", ((const Member *)revealed->pdata[i])->name,
                   ((const Member *)revealed->pdata[i])->target);
    return true;
}
