#include "mart/job/beacon.h"

#include "base/date.h"

#include <math.h>

/* How often the count of rows is posted, and the lock is asked for a request. */
#define BEAT_MICROS 100000

struct Beacon {
    const char *home, *cube;
    JobKind job;
    const Lock *lock;
    Stop *stop;
    StopHook *hook;
    GThread *thread;
    int64_t started;
    GMutex mutex; /* guards the rest */
    GCond ended;
    bool has_ended, has_news;
    char *stage;
    size_t done, total;
    int64_t published, fetched, expected;
    int64_t begun, stage_begun; /* by the monotonic clock, which all processes share */
};

static void post(Beacon *beacon)
{
    bool counts = beacon->fetched || beacon->expected;
    json_auto_t *json = json_pack("{sssssssIsIsIsIsIsI}", "job", job_kind_name(beacon->job), "started",
                                  instant_text(beacon->started).text, "stage", beacon->stage, "done",
                                  (json_int_t)beacon->done, "total", (json_int_t)beacon->total, "rows",
                                  (json_int_t)(counts ? beacon->fetched : beacon->published), "expected",
                                  (json_int_t)beacon->expected, "counted_since",
                                  (json_int_t)(counts ? beacon->stage_begun : beacon->begun), "done_in",
                                  (json_int_t)(beacon->stage_begun - beacon->begun));
    g_autofree char *text = json_dumps(json, JSON_COMPACT);
    lock_post(beacon->lock, text);
    beacon->has_news = false;
}

/* False once the job has ended. */
static bool beat(Beacon *beacon)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&beacon->mutex);
    if (!beacon->has_ended)
        g_cond_wait_until(&beacon->ended, &beacon->mutex, g_get_monotonic_time() + BEAT_MICROS);
    if (beacon->has_news)
        post(beacon);
    return !beacon->has_ended;
}

static void *keep_beating(void *data)
{
    Beacon *beacon = data;
    while (beat(beacon))
        if (beacon->stop && lock_is_asked_to_cancel(beacon->lock))
            stop_now(beacon->stop);
    return NULL;
}

/* The job's own connection may be in use. */
static void record_cancellation(void *data)
{
    Beacon *beacon = data;
    g_mutex_lock(&beacon->mutex);
    g_autofree char *detail = g_strconcat("stopped while ", beacon->stage, NULL);
    g_mutex_unlock(&beacon->mutex);
    g_autoptr(Catalog) catalog = catalog_open(beacon->home, NULL);
    if (catalog)
        run_record_cut_short(catalog, beacon->cube, beacon->job, beacon->started, RUN_CANCELLED, detail,
                             NULL);
}

Beacon *beacon_new(const char *home, const char *cube, JobKind job, const Lock *lock, Stop *stop)
{
    Beacon *beacon = g_new(Beacon, 1);
    *beacon =
        (Beacon){home, cube, job, lock, stop, .started = instant_now(), .begun = g_get_monotonic_time()};
    g_mutex_init(&beacon->mutex);
    g_cond_init(&beacon->ended);
    beacon_stage(beacon, job == JOB_REFRESH ? "looking for what is new" : "planning", 0, 0, 0);
    beacon->hook = stop_add(stop, record_cancellation, beacon);
    beacon->thread = g_thread_new("beacon", keep_beating, beacon);
    return beacon;
}

void beacon_free(Beacon *beacon)
{
    g_mutex_lock(&beacon->mutex);
    beacon->has_ended = true;
    g_cond_signal(&beacon->ended);
    g_mutex_unlock(&beacon->mutex);
    g_thread_join(beacon->thread);
    stop_remove(beacon->hook);
    g_cond_clear(&beacon->ended);
    g_mutex_clear(&beacon->mutex);
    g_free(beacon->stage);
    g_free(beacon);
}

void beacon_stage(Beacon *beacon, const char *stage, size_t done, size_t total, int64_t published)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&beacon->mutex);
    g_free(beacon->stage);
    beacon->stage = g_utf8_make_valid(stage, -1);
    beacon->done = done;
    beacon->total = total;
    beacon->published = published;
    beacon->fetched = beacon->expected = 0;
    beacon->stage_begun = g_get_monotonic_time();
    post(beacon);
}

void beacon_rows(Beacon *beacon, int64_t fetched, int64_t expected)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&beacon->mutex);
    beacon->fetched = fetched;
    beacon->expected = expected;
    beacon->has_news = true;
}

static double number_at(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static json_t *whole_or_null(double number)
{
    return number > 0 ? json_integer(llround(ceil(number))) : json_null();
}

/* The stage ends at its rate, and each later one takes as long as those before it did. 0 if neither tells. */
static double seconds_left(const json_t *posted, double rate)
{
    double done = number_at(posted, "done"), steps = number_at(posted, "total") - done;
    double step = done > 0 ? number_at(posted, "done_in") / G_USEC_PER_SEC / done : 0;
    double rows = number_at(posted, "expected") - number_at(posted, "rows");
    return rows > 0 && rate > 0 ? rows / rate + MAX(steps - 1, 0) * step : steps * step;
}

json_t *beacon_read(const char *home, const char *cube)
{
    g_autofree char *posting = lock_writer_posting(home, cube);
    if (!posting)
        return NULL;
    json_auto_t *posted = json_loads(posting, 0, NULL);
    double seconds = ((double)g_get_monotonic_time() - number_at(posted, "counted_since")) / G_USEC_PER_SEC;
    double rate = seconds > 0 ? number_at(posted, "rows") / seconds : 0;
    json_t *job = json_pack("{sssssnsssisisi}", "cube", cube, "job", job_kind_name(JOB_REFRESH), "started",
                            "stage", "working", "done", 0, "total", 0, "rows", 0);
    json_object_update_existing(job, posted);
    json_object_set_new(job, "expected", whole_or_null(number_at(posted, "expected")));
    json_object_set_new(job, "rate", whole_or_null(rate));
    json_object_set_new(job, "seconds_left", whole_or_null(seconds_left(posted, rate)));
    return job;
}
