#include "replica/stream/pump.h"
#include "replica/wishes.h"

enum {
    ROUND_MICROS = 200000,
    SURVEY_MICROS = 3000000,
    SURVEY_SHARE = 50, /* reading the source's catalogue takes at most one part in this many of the time */
};

char *mappings_spell(const GPtrArray *mappings)
{
    json_auto_t *list = json_array();
    for (guint i = 0; i < mappings->len; i++) {
        const Mapping *mapping = mappings->pdata[i];
        json_array_append_new(list,
                              mapping->shape ? shape_to_json(mapping->shape) : json_string(mapping->name));
    }
    return json_dumps(list, JSON_COMPACT);
}

/* A new table, or a column that comes with a default, sends no change. */
static bool look_at_tables(Pump *pump, GError **error)
{
    const Session *session = pump->session;
    int64_t started = g_get_monotonic_time();
    bool is_first = pump->next_survey == 0;
    if (started < pump->next_survey)
        return true;
    g_autoptr(GPtrArray) mappings =
        is_first ? g_ptr_array_ref(session->mappings)
                 : replica_map(session->replica, session->source, session->number, error);
    if (!mappings)
        return false;
    g_autofree char *survey = mappings_spell(mappings);
    pump->must_end |= !g_str_equal(survey, pump->survey);
    pump->next_survey = started + MAX(SURVEY_MICROS, SURVEY_SHARE * (g_get_monotonic_time() - started));
    return true;
}

static bool has_wishes(const Session *session)
{
    g_autoptr(GArray) wishes = wishes_read(session->replica->model->home, session->replica->setting->name);
    for (guint i = 0; i < wishes->len; i++)
        if (ledger_member(session->ledger, g_array_index(wishes, Wish, i).table))
            return true;
    return false;
}

static bool is_copy_due(const Session *session)
{
    for (guint i = 0; i < session->ledger->members->len; i++)
        if (member_awaits_copy(LEDGER_MEMBER(session->ledger, i)))
            return !session->stream->copier && g_get_monotonic_time() >= session->stream->copy_after;
    return false;
}

static void settle_now(Pump *pump, Position now)
{
    for (guint i = 0; i < pump->session->ledger->members->len; i++) {
        Member *member = LEDGER_MEMBER(pump->session->ledger, i);
        Position *places[] = {&member->halt_at, &member->whole_from};
        for (size_t k = 0; k < G_N_ELEMENTS(places); k++) {
            pump->batching.is_whole |= *places[k] == POSITION_NOW;
            *places[k] = *places[k] == POSITION_NOW ? now : *places[k];
        }
    }
}

static bool take_mark(Pump *pump, GError **error)
{
    int64_t taken = g_get_real_time();
    if (pump->capture) {
        if (!pump->capture->kind->locate(pump->capture, pump->session->source, &pump->source, error))
            return false;
        settle_now(pump, pump->source.moment.position);
    }
    if (!pump->mark.taken)
        pump->mark = (Mark){pump->source.moment, taken};
    return true;
}

/* In microseconds. A mark that is overdue shows a lag that no transaction has told of yet. */
static int64_t find_lag(const Pump *pump)
{
    int64_t waited = pump->mark.taken ? g_get_real_time() - pump->mark.taken : 0;
    bool is_busy = pump->is_inside || pump->batching.has_changes;
    return MAX(waited, is_busy ? pump->source.moment.time - pump->begun.time : 0);
}

bool pump_make_round(Pump *pump, GError **error)
{
    Session *session = pump->session;
    Stream *stream = session->stream;
    if (!take_mark(pump, error) || !look_at_tables(pump, error))
        return false;
    gauge_read(stream->gauge, session->ledger, stream->copier, &pump->source, find_lag(pump));
    /* A table that is copied is recorded at once, so that a kill does not cost it. */
    pump->batching.is_whole |= session_adopt_copies(session);
    pump->must_end |= stream->has_news || stream->is_ending || session->has_all_copies ||
                      is_copy_due(session) || has_wishes(session);
    pump->next_round = g_get_monotonic_time() + ROUND_MICROS;
    return true;
}
