#include "replica/stream/gauge.h"

#include <math.h>

/* Rates are averaged over about this long. */
#define RATE_SECONDS 5.0

typedef struct {
    int64_t applied, seen;
    double rate;
} Counter;

struct Gauge {
    GHashTable *counters; /* by table */
    int64_t read;         /* when it last was, by the monotonic clock */
    GMutex mutex;         /* of the report */
    json_t *report;
};

Gauge *gauge_new(unsigned stream)
{
    Gauge *gauge = g_new(Gauge, 1);
    *gauge = (Gauge){.counters = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                     .read = g_get_monotonic_time(),
                     .report = json_pack("{si ss sn sn sn sn sn sn si sn s[]}", "stream", (int)stream,
                                         "state", "starting", "lag", "rate", "backlog", "retained", "unit",
                                         "caught_up", "applied", 0, "error", "tables")};
    g_mutex_init(&gauge->mutex);
    return gauge;
}

void gauge_free(Gauge *gauge)
{
    g_hash_table_unref(gauge->counters);
    json_decref(gauge->report);
    g_mutex_clear(&gauge->mutex);
    g_free(gauge);
}

static Counter *counter_of(Gauge *gauge, const char *table)
{
    Counter *counter = g_hash_table_lookup(gauge->counters, table);
    if (!counter)
        g_hash_table_insert(gauge->counters, g_strdup(table), counter = g_new0(Counter, 1));
    return counter;
}

int64_t *gauge_counter(Gauge *gauge, const char *table)
{
    return &counter_of(gauge, table)->applied;
}

/* Takes over the changes. */
static void change_report(Gauge *gauge, json_t *changes)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&gauge->mutex);
    json_object_update_new(gauge->report, changes);
}

static json_t *known(int64_t number)
{
    return number < 0 ? json_null() : json_integer(number);
}

static json_t *seconds_of(int64_t micros)
{
    return json_real(round((double)MAX(micros, 0) / 1e3) / 1e3);
}

static const char *state_of(const Member *member, const CopyJob *job)
{
    if (member->halt || member->is_paused)
        return member->halt ? "stopped" : "paused";
    if (member->wants_copy)
        return job ? "copying" : "waiting";
    return member->at[SIDE_STAGED] ? "catching up" : "streaming";
}

static json_t *describe_table(const Member *member, const CopyJob *job, const Counter *counter, int64_t lag,
                              int64_t now)
{
    bool stands = member->halt || member->is_paused;
    json_t *error = member->halt ? json_pack("{ss ss? sI}", "message", member->message, "hint", member->hint,
                                             "time", (json_int_t)member->halted)
                                 : NULL;
    return json_pack(
        "{ss ss ss so so sI sf so? so?}", "table", member->name, "target", member->target, "state",
        state_of(member, job), "copied", known(job ? job->rows : -1), "expected",
        known(job && job->expected ? job->expected : -1), "applied", (json_int_t)counter->applied, "rate",
        round(counter->rate * 10) / 10, "lag",
        !member->at[SIDE_LIVE] || (stands && !now) ? NULL : seconds_of(stands ? now - member->as_of : lag),
        "error", error);
}

void gauge_read(Gauge *gauge, const Ledger *ledger, const Copier *copier, const SourceState *source,
                int64_t lag)
{
    int64_t now = g_get_monotonic_time(), applied = 0;
    double seconds = (double)MAX(now - gauge->read, 1) / G_USEC_PER_SEC, rate = 0;
    bool is_copying = false, is_streaming = false;
    json_t *tables = json_array();
    for (guint i = 0; i < ledger->members->len; i++) {
        const Member *member = LEDGER_MEMBER(ledger, i);
        Counter *counter = counter_of(gauge, member->name);
        counter->rate += ((double)(counter->applied - counter->seen) / seconds - counter->rate) *
                         (1 - exp(-seconds / RATE_SECONDS));
        counter->seen = counter->applied;
        applied += counter->applied;
        rate += counter->rate;
        bool goes_on = !member->halt && !member->is_paused;
        is_streaming |= goes_on;
        is_copying |= goes_on && (member->wants_copy || member->at[SIDE_STAGED]);
        json_array_append_new(tables, describe_table(member, copier_job(copier, member->name), counter, lag,
                                                     source->moment.time));
    }
    gauge->read = now;
    const CaptureKind *kind = capture_kind_named(ledger->kind);
    change_report(gauge, json_pack("{ss so? sf so so ss? sI so}", "state",
                                   is_copying     ? "copying"
                                   : is_streaming ? "streaming"
                                                  : "idle",
                                   "lag", source->moment.position && is_streaming ? seconds_of(lag) : NULL,
                                   "rate", round(rate * 10) / 10, "backlog", known(source->backlog),
                                   "retained", known(source->retained), "unit", kind ? kind->unit : NULL,
                                   "applied", (json_int_t)applied, "tables", tables));
}

void gauge_reach(Gauge *gauge, int64_t time)
{
    if (time)
        change_report(gauge, json_pack("{sI}", "caught_up", (json_int_t)time));
}

void gauge_fail(Gauge *gauge, const char *state, const GError *failure)
{
    g_autofree char *message = g_utf8_make_valid(failure->message, -1);
    g_autofree char *hint = error_get_hint(failure) ? g_utf8_make_valid(error_get_hint(failure), -1) : NULL;
    change_report(gauge, json_pack("{ss* s{ss ss? sI}}", "state", state, "error", "message", message, "hint",
                                   hint, "time", (json_int_t)g_get_real_time()));
    if (state)
        change_report(gauge, json_pack("{sn sn}", "lag", "rate"));
}

json_t *gauge_report(Gauge *gauge)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&gauge->mutex);
    return json_deep_copy(gauge->report);
}
