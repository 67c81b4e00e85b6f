/* What one request may spend on its queries: time, memory and result cells. Once it has overspent or is
 * cancelled, it is stopped for good. Long loops ask often whether to go on, and may leave their work half
 * done; whoever would use that work calls budget_check first.
 *
 * Any number of threads may use a budget. Where work is charged or checked, NULL stands for no limit. */
#pragma once

#include "base/error.h"

#include <stdatomic.h>
#include <stdint.h>

typedef struct Budget Budget;

/* 0 stands for no limit. */
typedef struct {
    double seconds; /* from budget_new on, so waiting counts */
    size_t bytes;
    size_t cells; /* in one result; QUERY_MAX_CELLS holds as well */
} BudgetLimits;

/* Half of the least of the machine's memory, the control group's and the process's limit on data. */
size_t budget_memory_share(void);

/* Asked every few milliseconds at most, by one of the query's threads at a time. It must not block. */
typedef bool BudgetHasGone(void *client);

/* `has_gone` may be NULL. */
Budget *budget_new(BudgetLimits limits, BudgetHasGone *has_gone, void *client);
/* A result stays charged until now, so free the budget once the result has been written out. */
void budget_free(Budget *budget);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Budget, budget_free)

void budget_cancel(Budget *budget);

typedef enum {
    BUDGET_GOING,
    BUDGET_CANCELLED, /* gives DAYBOOK_ERROR_CANCELLED */
    BUDGET_LATE,      /* DAYBOOK_ERROR_LIMIT */
    BUDGET_TOO_LARGE, /* DAYBOOK_ERROR_LIMIT */
    BUDGET_CROWDED,   /* DAYBOOK_ERROR_BUSY: other queries hold the memory that it needs */
} BudgetState;

/* The first reason that it had to stop. */
BudgetState budget_state(const Budget *budget);

/* Takes a few nanoseconds, unless it makes the thread step aside; so hold no lock that other queries need. */
bool budget_goes_on(Budget *budget);
/* The same, with an error that says what to narrow. */
bool budget_check(Budget *budget, GError **error);

/* For a loop whose steps are too short to ask at each. */
static inline bool budget_allows_step(Budget *budget, size_t step)
{
    return step % 1024 != 1023 || budget_goes_on(budget);
}

/* Fails with DAYBOOK_ERROR_LIMIT if a result may not have this many cells. */
bool budget_check_cells(const Budget *budget, size_t cells, GError **error);

/* Charges memory until budget_free. Call it before allocating, and do not allocate if it fails: the budget
 * has then stopped. */
bool budget_charge(Budget *budget, size_t bytes);
size_t budget_bytes(const Budget *budget);

/* The memory of one structure, which is given back with it. One thread may use it at a time. */
typedef struct {
    Budget *budget;
    size_t bytes;
} Charge;

/* These fail as budget_charge does, and then change nothing. Lowering a charge never fails. */
bool charge_set(Charge *charge, size_t bytes);
bool charge_add(Charge *charge, size_t bytes);
/* Moves some bytes to another charge on the same budget. */
void charge_move(Charge *to, Charge *from, size_t bytes);
void charge_clear(Charge *charge);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Charge, charge_clear)

/* The memory that several budgets share. A budget that holds little may pass the limit, so that large queries
 * cannot have small ones refused. */
typedef struct {
    size_t limit;
    atomic_size_t bytes;
} BudgetCeiling;

/* The next two are for a queue, while no other thread uses the budget. The ceiling must outlive it. */
void budget_set_ceiling(Budget *budget, BudgetCeiling *ceiling);
/* `pace`, unless NULL, is called every few milliseconds, and again until it returns true or the budget stops.
 * While it runs, all of the budget's threads wait at their next check. */
void budget_set_pace(Budget *budget, bool (*pace)(void *data), void *data);
