#include "loans/history.h"

static Condition *group_of(ConditionKind kind, Condition *child)
{
    Condition *group = condition_new_group(kind);
    g_ptr_array_add(group->children, child);
    return group;
}

/* The contracts in the book whose own bucket is so bad that a test of their borrower's must give `outcome`.
 */
static Condition *settled_by_own_bucket(const Loans *loans, const Condition *leaf, bool outcome)
{
    const Field *bucket = loans->fields[LOAN_BUCKET];
    size_t least = bucket->n_bounds + 1;
    while (least > 0 && condition_leaf_holds(leaf, &VALUE_NUMBER(least - 1)) == outcome)
        least--;
    if (least > bucket->n_bounds)
        return condition_new_group(CONDITION_ANY);
    Condition bad_enough = {CONDITION_GTE, .field = bucket, .values = &VALUE_NUMBER(least), .n_values = 1};
    Condition *all = group_of(CONDITION_ALL, condition_copy(&bad_enough));
    if (loans->closed)
        g_ptr_array_add(all->children, group_of(CONDITION_NOT, condition_copy(loans->closed)));
    return all;
}

/* An event does not hold the borrower's other contracts. So where rights test the borrower's worst bucket, it
 * is visible only if it would be whatever those were. */
static Condition *surely(const Loans *loans, const Condition *condition, bool outcome)
{
    if (!condition->children && condition->field != loans->worst)
        return condition_copy(condition);
    if (!condition->children) {
        Condition *settled = settled_by_own_bucket(loans, condition, outcome);
        return outcome ? settled : group_of(CONDITION_NOT, settled);
    }
    Condition *group = condition_new_group(condition->kind);
    for (guint i = 0; i < condition->children->len; i++)
        g_ptr_array_add(group->children, surely(loans, condition->children->pdata[i],
                                                outcome ^ (condition->kind == CONDITION_NOT)));
    return group;
}

static bool refuse_stale(const Cube *cube, GError **error)
{
    error_set(error, DAYBOOK_ERROR_STALE,
              "the history of cube %s has not been recorded for its present `loans:` and roles",
              cube->model->name);
    return error_hint(error, "run `daybook refresh`, or wait for the one that is running");
}

static bool add_dates(History *history, const Book *book, Date after, Date through, GError **error)
{
    const Cube *cube = book->cube;
    if (!survey_check_recorded(book->survey, after + 1, through, error))
        return false;
    size_t end = manifest_seek(cube->manifest, through + 1);
    history->dates = g_new(Date, end + 1);
    for (size_t place = manifest_seek(cube->manifest, after + 1); place < end; place++) {
        if (!manifest_has_events(cube->manifest, place, cube->model, book->query->visible != NULL))
            return refuse_stale(cube, error);
        history->dates[history->n_dates++] = manifest_entry(cube->manifest, place)->first;
        for (EventKind kind = 0; kind < N_EVENT_KINDS; kind++)
            roster_add(history->events[kind], &cube->events[place]->parts[kind]);
    }
    return true;
}

History *history_open(const Book *book, Date after, Date through, GError **error)
{
    const Loans *loans = book->cube->model->loans;
    g_autoptr(History) history = g_new0(History, 1);
    for (EventKind kind = 0; kind < N_EVENT_KINDS; kind++)
        history->events[kind] = roster_new(book->cube);
    if (!add_dates(history, book, after, through, error))
        return NULL;
    g_autoptr(GPtrArray) fields = g_ptr_array_copy(book->fields, NULL, NULL);
    if (g_ptr_array_remove(fields, (void *)loans->worst))
        g_ptr_array_add(fields, (void *)loans->fields[LOAN_BUCKET]);
    for (EventKind kind = 0; kind < N_EVENT_KINDS; kind++)
        if (!roster_verify(history->events[kind], fields, error))
            return NULL;
    g_autoptr(Condition) visible = book->query->visible ? surely(loans, book->query->visible, true) : NULL;
    history->visible = filter_new(book->cube, visible, error);
    return history->visible ? g_steal_pointer(&history) : NULL;
}

void history_free(History *history)
{
    for (EventKind kind = 0; kind < N_EVENT_KINDS; kind++)
        roster_free(history->events[kind]);
    g_clear_pointer(&history->visible, filter_free);
    g_free(history->dates);
    g_free(history);
}

void history_replay(const History *history, TileVisit *visit, void *data)
{
    for (size_t date = 0; date < history->n_dates; date++)
        for (EventKind kind = 0; kind < N_EVENT_KINDS; kind++)
            roster_walk_part(history->events[kind], date, visit, &(Replay){data, date, kind});
}
