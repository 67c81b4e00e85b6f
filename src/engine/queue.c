#include "engine/queue.h"

/* In microseconds. Long queries run for the first LONG_SHARE of every ROUND whatever else does, so they never
 * starve. */
enum {
    ROUND = 40000,
    LONG_SHARE = 8000,
    WAITER_LOOKS_EVERY = 50000,
};

/* One user, for as long as they have a query in the queue. */
typedef struct {
    GList link; /* in Queue.turns, while any of their queries waits */
    char *user;
    GQueue waiting; /* of Ticket */
    size_t running;
} Line;

struct Ticket {
    GList link;      /* in Line.waiting, then in Queue.running */
    GList long_link; /* in Queue.long_turns */
    Queue *queue;
    Line *line;
    Budget *budget;
    GCond called;
    bool is_running, is_short;
    int64_t turn_ends; /* 0 while a long query waits for its next */
};

struct Queue {
    QueueLimits limits;
    BudgetCeiling ceiling;

    GMutex lock;       /* guards the rest, and all lines and tickets */
    GHashTable *lines; /* by user */
    GQueue turns;      /* of Line, the next first */
    GQueue running;    /* of Ticket */
    size_t n_short;
    GQueue long_turns; /* of Ticket: those that run and are not short, the next first */
    bool is_closed;
    QueueCounts counts;
};

QueueLimits queue_default_limits(void)
{
    size_t cores = g_get_num_processors();
    return (QueueLimits){.running_short = MAX(cores, 4),
                         .running = 64 + cores,
                         .running_per_user = 3,
                         .long_at_work = MAX(cores / 4, 2),
                         .waiting = 512,
                         .waiting_per_user = 48,
                         .short_seconds = 0.05,
                         .bytes = budget_memory_share()};
}

BudgetLimits queue_default_budget(const QueueLimits *limits)
{
    return (BudgetLimits){.seconds = 60, .bytes = limits->bytes / 4, .cells = 3000000};
}

static void line_free(void *data)
{
    Line *line = data;
    g_free(line->user);
    g_free(line);
}

Queue *queue_new(QueueLimits limits)
{
    Queue *queue = g_new0(Queue, 1);
    queue->limits = limits;
    queue->ceiling.limit = limits.bytes;
    queue->lines = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, line_free);
    g_mutex_init(&queue->lock);
    return queue;
}

void queue_free(Queue *queue)
{
    g_hash_table_unref(queue->lines);
    g_mutex_clear(&queue->lock);
    g_free(queue);
}

static void cancel_ticket(void *data, G_GNUC_UNUSED void *unused)
{
    Ticket *ticket = data;
    budget_cancel(ticket->budget);
    g_cond_signal(&ticket->called);
}

void queue_close(Queue *queue)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&queue->lock);
    queue->is_closed = true;
    g_queue_foreach(&queue->running, cancel_ticket, NULL);
    for (GList *turn = queue->turns.head; turn; turn = turn->next)
        g_queue_foreach(&((Line *)turn->data)->waiting, cancel_ticket, NULL);
}

static Line *line_of(Queue *queue, const char *user)
{
    Line *line = g_hash_table_lookup(queue->lines, user);
    if (line)
        return line;
    line = g_new(Line, 1);
    *line = (Line){.link = {.data = line}, .user = g_strdup(user)};
    g_hash_table_insert(queue->lines, line->user, line);
    return line;
}

static void start_waiting(Queue *queue, Ticket *ticket)
{
    if (!ticket->line->waiting.length)
        g_queue_push_tail_link(&queue->turns, &ticket->line->link);
    g_queue_push_tail_link(&ticket->line->waiting, &ticket->link);
    queue->counts.waiting++;
}

static void stop_waiting(Queue *queue, Ticket *ticket)
{
    g_queue_unlink(&ticket->line->waiting, &ticket->link);
    if (!ticket->line->waiting.length)
        g_queue_unlink(&queue->turns, &ticket->line->link);
    queue->counts.waiting--;
}

/* Starts the line's first query, and sends the line to the back. */
static void take_turn(Queue *queue, Line *line)
{
    Ticket *ticket = line->waiting.head->data;
    g_queue_unlink(&queue->turns, &line->link);
    g_queue_push_tail_link(&queue->turns, &line->link);
    stop_waiting(queue, ticket);
    g_queue_push_tail_link(&queue->running, &ticket->link);
    line->running++;
    queue->n_short++;
    ticket->is_running = ticket->is_short = true;
    ticket->turn_ends = g_get_monotonic_time() + (int64_t)(queue->limits.short_seconds * G_USEC_PER_SEC);
    g_cond_signal(&ticket->called);
}

/* Whose turn it is, if anyone may start. The last quarter of the places is for users who have none. */
static Line *next_line(const Queue *queue)
{
    const QueueLimits *limits = &queue->limits;
    if (queue->n_short >= limits->running_short || queue->running.length >= limits->running)
        return NULL;
    size_t most =
        queue->running.length < limits->running - limits->running / 4 ? limits->running_per_user : 1;
    for (GList *turn = queue->turns.head; turn; turn = turn->next)
        if (((Line *)turn->data)->running < most)
            return turn->data;
    return NULL;
}

/* Wakes the long queries whose turn it is. */
static void call_long(Queue *queue)
{
    GList *link = queue->long_turns.head;
    for (size_t i = 0; link && i < queue->limits.long_at_work; i++, link = link->next)
        g_cond_signal(&((Ticket *)link->data)->called);
}

static void fill_places(Queue *queue)
{
    for (Line *line; (line = next_line(queue));)
        take_turn(queue, line);
    if (!queue->n_short)
        call_long(queue);
}

static void end_turn(Queue *queue, Ticket *ticket)
{
    if (ticket->is_short)
        queue->n_short--;
    else
        g_queue_unlink(&queue->long_turns, &ticket->long_link);
    ticket->is_short = false;
    ticket->turn_ends = 0;
}

/* Says whether the query may work on. Otherwise it has slept, for a round at most. */
static bool pace(void *data)
{
    Ticket *ticket = data;
    Queue *queue = ticket->queue;
    int64_t now = g_get_monotonic_time();
    if (ticket->is_short && now < ticket->turn_ends)
        return true;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&queue->lock);
    if (ticket->turn_ends && now >= ticket->turn_ends) {
        end_turn(queue, ticket);
        g_queue_push_tail_link(&queue->long_turns, &ticket->long_link);
        fill_places(queue);
        call_long(queue);
    }
    bool has_turn =
        (size_t)g_queue_link_index(&queue->long_turns, &ticket->long_link) < queue->limits.long_at_work;
    if (!has_turn || (queue->n_short && now % ROUND >= LONG_SHARE)) {
        g_cond_wait_until(&ticket->called, &queue->lock, now - now % ROUND + ROUND);
        return false;
    }
    if (!ticket->turn_ends)
        ticket->turn_ends = now + ROUND;
    return true;
}

static bool check_room(Queue *queue, const Line *line, GError **error)
{
    if (line->waiting.length > queue->limits.waiting_per_user) {
        error_set(error, DAYBOOK_ERROR_BUSY, "the server is busy: %zu of your queries are waiting already",
                  queue->limits.waiting_per_user);
        error_hint(error, "wait for their answers before you send more");
    } else if (queue->counts.waiting > queue->limits.waiting) {
        error_set(error, DAYBOOK_ERROR_BUSY, "the server is busy: %zu queries are waiting already",
                  queue->limits.waiting);
        error_hint(error, "try again in a moment");
    } else {
        return true;
    }
    queue->counts.refused++;
    return false;
}

/* Called with the lock, which it gives up while it waits or asks after the client. */
static bool wait_for_turn(Queue *queue, Ticket *ticket, GError **error)
{
    while (!ticket->is_running && budget_state(ticket->budget) == BUDGET_GOING) {
        g_cond_wait_until(&ticket->called, &queue->lock, g_get_monotonic_time() + WAITER_LOOKS_EVERY);
        g_mutex_unlock(&queue->lock);
        budget_goes_on(ticket->budget);
        g_mutex_lock(&queue->lock);
    }
    if (budget_state(ticket->budget) != BUDGET_LATE)
        return budget_state(ticket->budget) == BUDGET_GOING || budget_check(ticket->budget, error);
    error_set(error, DAYBOOK_ERROR_BUSY, "the server is busy: the query's time ran out before its turn came");
    return error_hint(error, "try again in a moment");
}

static void count_ending(QueueCounts *counts, BudgetState state)
{
    counts->cancelled += state == BUDGET_CANCELLED;
    counts->timed_out += state == BUDGET_LATE;
    counts->too_large += state == BUDGET_TOO_LARGE;
    counts->refused += state == BUDGET_CROWDED;
}

static void remove_ticket(Queue *queue, Ticket *ticket)
{
    Line *line = ticket->line;
    if (ticket->is_running) {
        g_queue_unlink(&queue->running, &ticket->link);
        line->running--;
        end_turn(queue, ticket);
    } else {
        stop_waiting(queue, ticket);
    }
    if (!line->running && !line->waiting.length)
        g_hash_table_remove(queue->lines, line->user);
    count_ending(&queue->counts, budget_state(ticket->budget));
    g_cond_clear(&ticket->called);
    g_free(ticket);
    fill_places(queue);
}

Ticket *queue_enter(Queue *queue, const char *user, Budget *budget, GError **error)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&queue->lock);
    if (queue->is_closed)
        budget_cancel(budget);
    Ticket *ticket = g_new(Ticket, 1);
    *ticket = (Ticket){.link = {.data = ticket},
                       .long_link = {.data = ticket},
                       .queue = queue,
                       .line = line_of(queue, user),
                       .budget = budget};
    g_cond_init(&ticket->called);
    start_waiting(queue, ticket);
    fill_places(queue);
    if (!check_room(queue, ticket->line, error) || !wait_for_turn(queue, ticket, error)) {
        remove_ticket(queue, ticket);
        return NULL;
    }
    budget_set_ceiling(budget, &queue->ceiling);
    budget_set_pace(budget, pace, ticket);
    return ticket;
}

void queue_leave(Ticket *ticket)
{
    Queue *queue = ticket->queue;
    budget_set_pace(ticket->budget, NULL, NULL);
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&queue->lock);
    remove_ticket(queue, ticket);
}

QueueCounts queue_counts(Queue *queue)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&queue->lock);
    QueueCounts counts = queue->counts;
    counts.running = queue->running.length;
    counts.bytes = queue->ceiling.bytes;
    return counts;
}
