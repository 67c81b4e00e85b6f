/* Decides when each user's queries run. A server makes one queue, and gives it to the engine in each Asker
 * together with a new Budget. The engine enters it only for an answer that is not in the cache. A waiting
 * query blocks its thread.
 *
 * Users take turns, and each has a few queries running at most. A query is short until it has run for a
 * while. From then on it leaves its place to the next, takes turns with the other long ones, and steps aside
 * while short ones are running. */
#pragma once

#include "base/budget.h"

/* Any number of threads may use it. */
typedef struct Queue Queue;

typedef struct {
    size_t running_short, running, running_per_user;
    size_t long_at_work; /* of the long queries that run, how many may be awake */
    size_t waiting, waiting_per_user;
    double short_seconds; /* for how long a query counts as short */
    size_t bytes;         /* of all budgets together */
} QueueLimits;

/* What suits a server on this machine: for its queue, and for each request's budget. */
QueueLimits queue_default_limits(void);
BudgetLimits queue_default_budget(const QueueLimits *limits);

Queue *queue_new(QueueLimits limits);
/* Every budget that entered it must have been freed. */
void queue_free(Queue *queue);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Queue, queue_free)

/* Cancels the queries that run or wait, and any that come later. It does not wait for them to leave. */
void queue_close(Queue *queue);

/* A running query's place. */
typedef struct Ticket Ticket;

/* Waits for the user's turn. Fails with DAYBOOK_ERROR_BUSY if too many are waiting or the budget's time runs
 * out first, and with DAYBOOK_ERROR_CANCELLED. */
Ticket *queue_enter(Queue *queue, const char *user, Budget *budget, GError **error);
void queue_leave(Ticket *ticket);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ticket, queue_leave)

typedef struct {
    size_t running, waiting, bytes; /* now */
    /* Since the start. `refused` counts those that found the queue or the shared memory full, and `too_large`
     * those past their own limit of memory. */
    size_t refused, cancelled, timed_out, too_large;
} QueueCounts;

QueueCounts queue_counts(Queue *queue);
