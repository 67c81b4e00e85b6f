#include "loans/episodes.h"

#include "model/episode.h"

static void deepen(Episode *episode, const Story *story, guint place, const Value *row, int64_t dpd)
{
    Value overdue = story_value(story, row, story_part(story, LOAN_OVERDUE));
    episode->last = place;
    episode->worst_dpd = MAX(episode->worst_dpd, dpd);
    if (overdue.state == VALUE_SET &&
        (episode->peak_overdue.state != VALUE_SET || overdue.number > episode->peak_overdue.number))
        episode->peak_overdue = overdue;
}

static void mind_gaps(Episode *episode, const Story *story, const Thread *thread)
{
    Date first = story_date(thread->rows->pdata[episode->first]),
         last = story_date(thread->rows->pdata[episode->last]);
    episode->ends_in_gap = episode->ending != ENDING_OPEN &&
                           story_has_gap(story, last + 1, episode->end ? story_date(episode->end) - 1 : last);
    episode->is_partial = episode->ends_in_gap || story_has_gap(story, first, last);
    if (episode->ends_in_gap && episode->ending != ENDING_CURED)
        episode->ending = ENDING_ARCHIVED;
}

GArray *episodes_of(const Story *story, const Thread *thread)
{
    GArray *episodes = g_array_new(FALSE, FALSE, sizeof(Episode));
    Episode *open = NULL;
    for (guint i = 0; i < thread->rows->len; i++) {
        const Value *row = thread->rows->pdata[i];
        Value dpd = story_value(story, row, story_part(story, LOAN_DPD));
        bool is_closed = story_is_closed(story, row);
        if (!is_closed && dpd.state != VALUE_SET)
            continue;
        if (is_closed || dpd.number <= 0) {
            if (open) {
                open->ending = is_closed ? ENDING_EXIT : ENDING_CURED;
                open->end = row;
            }
            open = NULL;
            continue;
        }
        Date due = missed_due_date(story_date(row), (int64_t)dpd.number);
        if (!open || !episode_goes_on(story_date(thread->rows->pdata[open->last]), due)) {
            if (open)
                open->ending = ENDING_CURED_UNSEEN;
            g_array_append_vals(episodes, &(Episode){i, .missed_due = due, .peak_overdue = VALUE_NONE}, 1);
            open = &g_array_index(episodes, Episode, episodes->len - 1);
        }
        deepen(open, story, i, row, (int64_t)dpd.number);
    }
    if (open && thread->fate != FATE_OPEN)
        open->ending = thread->fate == FATE_MOVED ? ENDING_MOVED : ENDING_EXIT;
    for (guint i = 0; i < episodes->len; i++)
        mind_gaps(&g_array_index(episodes, Episode, i), story, thread);
    return episodes;
}

const Field *paydown_field(const Story *story)
{
    const Field *paid = story_part(story, LOAN_PAID), *overdue = story_part(story, LOAN_OVERDUE);
    return paid ? paid : overdue ? overdue : story_part(story, LOAN_BALANCE);
}

/* What a write-off takes from the books was not paid. */
Int128 paydown_between(const Story *story, const Value *before, const Value *row)
{
    const Field *field = paydown_field(story);
    Value then = story_value(story, before, field), now = story_value(story, row, field);
    if (field && field == story_part(story, LOAN_PAID))
        return now.state == VALUE_SET ? MAX(now.number, 0) : 0;
    if (then.state != VALUE_SET || now.state != VALUE_SET || story_is_closed(story, row))
        return 0;
    return MAX(then.number - now.number, 0);
}
