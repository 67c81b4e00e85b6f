#include "base/budget.h"

#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#define LOOK_EVERY 2000 /* microseconds */
#define LITTLE_BYTES ((size_t)32 << 20)
/* A group's place among 64-bit words is a 32-bit number. */
#define MOST_BYTES ((size_t)32 << 30)

struct Budget {
    BudgetLimits limits;
    int64_t deadline;
    _Atomic BudgetState state;
    _Atomic int64_t next_look;
    atomic_size_t bytes;
    BudgetCeiling *ceiling;

    GMutex looking; /* held while the two callbacks run */
    BudgetHasGone *has_gone;
    void *client;
    bool (*pace)(void *data);
    void *pace_data;
};

/* A group is bound by the limits of those above it too. */
static size_t control_group_limit(void)
{
    g_autofree char *groups = NULL;
    char *line =
        g_file_get_contents("/proc/self/cgroup", &groups, NULL, NULL) ? strstr(groups, "0::/") : NULL;
    if (!line)
        return SIZE_MAX;
    char *group = line + strlen("0::");
    size_t least = SIZE_MAX;
    for (char *end = group + strcspn(group, "\n"); end; end = strrchr(group, '/')) {
        *end = '\0';
        g_autofree char *path = g_strdup_printf("/sys/fs/cgroup%s/memory.max", group);
        g_autofree char *text = NULL;
        if (g_file_get_contents(path, &text, NULL, NULL) && g_ascii_isdigit(*text))
            least = MIN(least, g_ascii_strtoull(text, NULL, 10));
    }
    return least;
}

size_t budget_memory_share(void)
{
    size_t machine = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    size_t group = control_group_limit();
    struct rlimit data = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_DATA, &data);
    return MIN(machine, MIN(group, data.rlim_cur)) / 2;
}

/* In microseconds. It moves in steps of a few milliseconds, and is several times cheaper than the exact
 * clock. */
static int64_t coarse_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return now.tv_sec * G_USEC_PER_SEC + now.tv_nsec / 1000;
}

Budget *budget_new(BudgetLimits limits, BudgetHasGone *has_gone, void *client)
{
    Budget *budget = g_new0(Budget, 1);
    int64_t now = coarse_now();
    budget->limits = limits;
    budget->limits.bytes = limits.bytes ? MIN(limits.bytes, MOST_BYTES) : MOST_BYTES;
    budget->deadline = limits.seconds > 0 ? now + (int64_t)(limits.seconds * G_USEC_PER_SEC) : INT64_MAX;
    budget->next_look = now + LOOK_EVERY;
    budget->has_gone = has_gone;
    budget->client = client;
    g_mutex_init(&budget->looking);
    return budget;
}

static void give_back(Budget *budget, size_t bytes)
{
    if (!budget)
        return;
    budget->bytes -= bytes;
    if (budget->ceiling)
        budget->ceiling->bytes -= bytes;
}

void budget_free(Budget *budget)
{
    give_back(budget, budget->bytes);
    g_mutex_clear(&budget->looking);
    g_free(budget);
}

static void stop(Budget *budget, BudgetState reason)
{
    BudgetState going = BUDGET_GOING;
    atomic_compare_exchange_strong(&budget->state, &going, reason);
}

void budget_cancel(Budget *budget)
{
    stop(budget, BUDGET_CANCELLED);
}

BudgetState budget_state(const Budget *budget)
{
    return budget ? budget->state : BUDGET_GOING;
}

/* The other threads wait for the lock meanwhile, which is how they step aside with this one. */
static void look_around(Budget *budget)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&budget->looking);
    if (coarse_now() < budget->next_look)
        return;
    while (budget->state == BUDGET_GOING) {
        if (coarse_now() >= budget->deadline)
            stop(budget, BUDGET_LATE);
        else if (budget->has_gone && budget->has_gone(budget->client))
            stop(budget, BUDGET_CANCELLED);
        else if (!budget->pace || budget->pace(budget->pace_data))
            break;
    }
    budget->next_look = coarse_now() + LOOK_EVERY;
}

bool budget_goes_on(Budget *budget)
{
    if (budget && budget->state == BUDGET_GOING && coarse_now() >= budget->next_look)
        look_around(budget);
    return budget_state(budget) == BUDGET_GOING;
}

bool budget_check(Budget *budget, GError **error)
{
    if (budget_goes_on(budget))
        return true;
    switch (atomic_load(&budget->state)) {
    case BUDGET_LATE:
        error_set(error, DAYBOOK_ERROR_LIMIT, "the query took longer than its limit of %g s",
                  budget->limits.seconds);
        return error_hint(error, "allow fewer dates or rows in `where`, or ask for fewer fields, measures or "
                                 "totals");
    case BUDGET_TOO_LARGE:
        error_set(error, DAYBOOK_ERROR_LIMIT, "the query would take more than its limit of %zu MB of memory",
                  budget->limits.bytes >> 20);
        return error_hint(error,
                          "group by fewer fields, allow fewer dates or rows in `where`, or fetch the rows "
                          "in pages with `offset` and `limit`");
    case BUDGET_CROWDED:
        error_set(error, DAYBOOK_ERROR_BUSY,
                  "the server is busy: other queries hold the memory that this one needs");
        return error_hint(error, "try again in a moment, or narrow `where`");
    default:
        return error_set(error, DAYBOOK_ERROR_CANCELLED, "the query was cancelled");
    }
}

bool budget_check_cells(const Budget *budget, size_t cells, GError **error)
{
    if (!budget || !budget->limits.cells || cells <= budget->limits.cells)
        return true;
    error_set(error, DAYBOOK_ERROR_LIMIT, "the result would have %zu cells, and the limit is %zu", cells,
              budget->limits.cells);
    return error_hint(error, "narrow `where`, or fetch it in pages with `offset` and `limit`");
}

bool budget_charge(Budget *budget, size_t bytes)
{
    if (!budget)
        return true;
    if (bytes > budget->limits.bytes)
        stop(budget, BUDGET_TOO_LARGE);
    if (budget->state != BUDGET_GOING)
        return false;
    size_t own = atomic_fetch_add(&budget->bytes, bytes) + bytes;
    bool is_crowded =
        budget->ceiling && atomic_fetch_add(&budget->ceiling->bytes, bytes) + bytes > budget->ceiling->limit;
    if (own <= budget->limits.bytes && (!is_crowded || own <= LITTLE_BYTES))
        return true;
    give_back(budget, bytes);
    stop(budget, own > budget->limits.bytes ? BUDGET_TOO_LARGE : BUDGET_CROWDED);
    return false;
}

size_t budget_bytes(const Budget *budget)
{
    return budget->bytes;
}

bool charge_set(Charge *charge, size_t bytes)
{
    if (bytes < charge->bytes)
        give_back(charge->budget, charge->bytes - bytes);
    else if (bytes > charge->bytes && !budget_charge(charge->budget, bytes - charge->bytes))
        return false;
    charge->bytes = bytes;
    return true;
}

bool charge_add(Charge *charge, size_t bytes)
{
    return charge_set(charge, charge->bytes + bytes);
}

void charge_move(Charge *to, Charge *from, size_t bytes)
{
    from->bytes -= bytes;
    to->bytes += bytes;
}

void charge_clear(Charge *charge)
{
    charge_set(charge, 0);
}

void budget_set_ceiling(Budget *budget, BudgetCeiling *ceiling)
{
    if (budget->ceiling)
        budget->ceiling->bytes -= budget->bytes;
    budget->ceiling = ceiling;
    ceiling->bytes += budget->bytes;
}

void budget_set_pace(Budget *budget, bool (*pace)(void *data), void *data)
{
    budget->pace = pace;
    budget->pace_data = data;
}
