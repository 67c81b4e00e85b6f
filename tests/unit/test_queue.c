/* Who runs when. The tests wait for states, never for times. */
#include "check.h"
#include "engine/queue.h"

#define MB ((size_t)1 << 20)
#define ONE_AT_A_TIME                                                                                        \
    ((QueueLimits){.running_short = 1,                                                                       \
                   .running = 100,                                                                           \
                   .running_per_user = 1,                                                                    \
                   .long_at_work = 1,                                                                        \
                   .waiting = 6,                                                                             \
                   .waiting_per_user = 4,                                                                    \
                   .short_seconds = 1e6,                                                                     \
                   .bytes = 100 * MB})

/* A query on a thread of its own, which notes its user when its turn comes, and leaves. */
typedef struct {
    Queue *queue;
    const char *user;
    GString *order;
    Budget *budget;
    GThread *thread;
    GError *error;
} Waiter;

static Budget *free_budget(void)
{
    return budget_new((BudgetLimits){0}, NULL, NULL);
}

static void *enter_and_leave(void *data)
{
    Waiter *waiter = data;
    g_autoptr(Ticket) ticket = queue_enter(waiter->queue, waiter->user, waiter->budget, &waiter->error);
    if (ticket && waiter->order)
        g_string_append(waiter->order, waiter->user);
    return NULL;
}

/* Returns once it waits. */
static void waiter_start(Waiter *waiter, Queue *queue, const char *user, GString *order)
{
    size_t before = queue_counts(queue).waiting;
    *waiter = (Waiter){queue, user, order, .budget = free_budget()};
    waiter->thread = g_thread_new("waiter", enter_and_leave, waiter);
    while (queue_counts(queue).waiting == before)
        g_usleep(200);
}

/* Its error's code, or -1. */
static int waiter_end(Waiter *waiter)
{
    g_thread_join(waiter->thread);
    budget_free(waiter->budget);
    g_autoptr(GError) error = waiter->error;
    return error ? error->code : -1;
}

static void assert_turned_away(Queue *queue, const char *user, Budget *taken, DaybookError code,
                               const char *message)
{
    g_autoptr(Budget) budget = taken;
    g_autoptr(GError) error = NULL;
    assert_null(queue_enter(queue, user, budget, &error));
    assert_refused(error, code, message, NULL);
}

static void users_take_turns_and_a_full_queue_refuses(G_GNUC_UNUSED void **state)
{
    g_autoptr(Queue) queue = queue_new(ONE_AT_A_TIME);
    g_autoptr(Budget) budget = free_budget();
    g_autoptr(GString) order = g_string_new(NULL);
    Ticket *first = queue_enter(queue, "a", budget, NULL);
    Waiter waiters[6];
    for (size_t i = 0; i < 4; i++)
        waiter_start(&waiters[i], queue, "a", order);
    assert_turned_away(queue, "a", free_budget(), DAYBOOK_ERROR_BUSY, "4 of your queries are waiting");
    waiter_start(&waiters[4], queue, "b", order);
    waiter_start(&waiters[5], queue, "b", order);
    assert_turned_away(queue, "c", free_budget(), DAYBOOK_ERROR_BUSY, "6 queries are waiting");
    queue_leave(first);
    for (size_t i = 0; i < 6; i++)
        assert_int_equal(waiter_end(&waiters[i]), -1);
    assert_string_equal(order->str, "ababaa");
    QueueCounts counts = queue_counts(queue);
    assert_int_equal(counts.refused, 2);
    assert_int_equal(counts.running + counts.waiting, 0);
}

static void one_user_cannot_take_every_place(G_GNUC_UNUSED void **state)
{
    QueueLimits limits = ONE_AT_A_TIME;
    limits.running_short = 2;
    g_autoptr(Queue) queue = queue_new(limits);
    g_autoptr(Budget) first = free_budget();
    g_autoptr(Budget) second = free_budget();
    Ticket *ticket = queue_enter(queue, "a", first, NULL);
    Waiter waiter;
    waiter_start(&waiter, queue, "a", NULL);
    queue_leave(queue_enter(queue, "b", second, NULL));
    assert_int_equal(queue_counts(queue).waiting, 1);
    queue_leave(ticket);
    assert_int_equal(waiter_end(&waiter), -1);
}

static bool has_gone(G_GNUC_UNUSED void *client)
{
    return true;
}

static void a_waiter_leaves_when_its_client_goes_or_its_time_is_up(G_GNUC_UNUSED void **state)
{
    g_autoptr(Queue) queue = queue_new(ONE_AT_A_TIME);
    g_autoptr(Budget) budget = free_budget();
    g_autoptr(Ticket) ticket = queue_enter(queue, "a", budget, NULL);
    assert_turned_away(queue, "b", budget_new((BudgetLimits){0}, has_gone, NULL), DAYBOOK_ERROR_CANCELLED,
                       "cancelled");
    assert_turned_away(queue, "b", budget_new((BudgetLimits){.seconds = 0.01}, NULL, NULL),
                       DAYBOOK_ERROR_BUSY, "before its turn came");
    QueueCounts counts = queue_counts(queue);
    assert_int_equal(counts.cancelled, 1);
    assert_int_equal(counts.timed_out, 1);
    assert_int_equal(counts.waiting, 0);
}

static void closing_cancels_all_that_run_wait_or_come(G_GNUC_UNUSED void **state)
{
    g_autoptr(Queue) queue = queue_new(ONE_AT_A_TIME);
    g_autoptr(Budget) budget = free_budget();
    Ticket *ticket = queue_enter(queue, "a", budget, NULL);
    Waiter waiter;
    waiter_start(&waiter, queue, "b", NULL);
    queue_close(queue);
    assert_false(budget_goes_on(budget));
    assert_int_equal(waiter_end(&waiter), DAYBOOK_ERROR_CANCELLED);
    queue_leave(ticket);
    assert_turned_away(queue, "c", free_budget(), DAYBOOK_ERROR_CANCELLED, "cancelled");
    assert_int_equal(queue_counts(queue).cancelled, 3);
}

typedef struct {
    Waiter waiter;
    int steps;
} Heavy;

static void *run_until_cancelled(void *data)
{
    Heavy *heavy = data;
    Waiter *waiter = &heavy->waiter;
    g_autoptr(Ticket) ticket = queue_enter(waiter->queue, waiter->user, waiter->budget, NULL);
    for (; budget_goes_on(waiter->budget); g_atomic_int_inc(&heavy->steps))
        g_usleep(200);
    return NULL;
}

static void wait_for_steps(Heavy *heavy, int steps)
{
    for (int enough = g_atomic_int_get(&heavy->steps) + steps; g_atomic_int_get(&heavy->steps) < enough;)
        g_usleep(200);
}

static void long_queries_give_up_their_places_and_none_starves(G_GNUC_UNUSED void **state)
{
    QueueLimits limits = ONE_AT_A_TIME;
    limits.short_seconds = 0.001;
    g_autoptr(Queue) queue = queue_new(limits);
    Heavy heavy[] = {{.waiter.user = "a"}, {.waiter.user = "b"}, {.waiter.user = "c"}};
    for (Heavy *each = heavy; each < heavy + G_N_ELEMENTS(heavy); each++) {
        each->waiter.queue = queue;
        each->waiter.budget = free_budget();
        each->waiter.thread = g_thread_new("heavy", run_until_cancelled, each);
    }
    while (queue_counts(queue).running < G_N_ELEMENTS(heavy))
        g_usleep(200);
    /* This one never looks at its budget, so it stays short. */
    g_autoptr(Budget) budget = free_budget();
    g_autoptr(Ticket) ticket = queue_enter(queue, "d", budget, NULL);
    assert_int_equal(queue_counts(queue).running, 4);
    for (size_t i = 0; i < G_N_ELEMENTS(heavy); i++)
        wait_for_steps(&heavy[i], 50);
    for (size_t i = 0; i < G_N_ELEMENTS(heavy); i++) {
        budget_cancel(heavy[i].waiter.budget);
        waiter_end(&heavy[i].waiter);
    }
    assert_int_equal(queue_counts(queue).running, 1);
}

static void large_queries_share_a_ceiling_that_spares_small_ones(G_GNUC_UNUSED void **state)
{
    g_autoptr(Queue) queue = queue_new(ONE_AT_A_TIME);
    Budget *budgets[3];
    const size_t wanted[] = {100 * MB, 40 * MB, MB};
    for (size_t i = 0; i < 3; i++) {
        budgets[i] = free_budget();
        g_autoptr(Ticket) ticket = queue_enter(queue, "a", budgets[i], NULL);
        assert_int_equal(budget_charge(budgets[i], wanted[i]), i != 1);
    }
    g_autoptr(GError) error = NULL;
    assert_false(budget_check(budgets[1], &error));
    assert_int_equal(error->code, DAYBOOK_ERROR_BUSY);
    assert_int_equal(queue_counts(queue).bytes, 101 * MB);
    for (size_t i = 0; i < 3; i++)
        budget_free(budgets[i]);
    assert_int_equal(queue_counts(queue).bytes, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(users_take_turns_and_a_full_queue_refuses),
        cmocka_unit_test(one_user_cannot_take_every_place),
        cmocka_unit_test(a_waiter_leaves_when_its_client_goes_or_its_time_is_up),
        cmocka_unit_test(closing_cancels_all_that_run_wait_or_come),
        cmocka_unit_test(long_queries_give_up_their_places_and_none_starves),
        cmocka_unit_test(large_queries_share_a_ceiling_that_spares_small_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
