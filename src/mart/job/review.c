#include "mart/job/review.h"

#include "mart/feed/keys.h"
#include "mart/feed/misfits.h"
#include "mart/gaps.h"
#include "mart/job/carry.h"
#include "mart/job/checks.h"
#include "mart/job/holds.h"
#include "mart/job/undone.h"
#include "mart/job/withheld.h"
#include "model/names.h"

/* A step that finds a reason to stop the date returns false, and sets the outcome and the problem. Any other
 * failure ends the refresh. */
typedef struct {
    Job *job;
    const Day *day;
    GPtrArray *before, *after;
    Outcome outcome;
    GError *problem;
} Review;

static Review review_of(Job *job, const Day *day)
{
    return (Review){job, day, job_stored(job, day->date), job_stored(job, day->date), OUTCOME_FAILED, NULL};
}

static void review_clear(Review *review)
{
    g_ptr_array_unref(review->before);
    g_ptr_array_unref(review->after);
    g_clear_error(&review->problem);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Review, review_clear)

/* A database or a replica gives all that its feed has on the date, wherever the feed's rows came from before.
 */
static void drop_replaced_by_fetched(Review *review, const Part *staged)
{
    const Feed *feed = name_find(review->job->cube->feeds, staged->feed);
    g_autoptr(GPtrArray) stored = parts_delivered_by(review->before, feed->name, staged->date);
    for (guint i = 0; !feed->files && i < stored->len; i++)
        g_ptr_array_remove(review->after, stored->pdata[i]);
}

static void apply_changes(Review *review)
{
    parts_put_all(review->after, review->day->staged);
    for (guint i = 0; i < review->day->staged->len; i++)
        drop_replaced_by_fetched(review, review->day->staged->pdata[i]);
    for (guint i = 0; i < review->day->withdrawn->len; i++)
        g_ptr_array_remove(review->after, review->day->withdrawn->pdata[i]);
}

/* Digests differ once a column is removed or widened. A part whose rows have not changed stays, with all its
 * columns. */
static bool keep_unchanged(Review *review)
{
    const Job *job = review->job;
    for (guint i = 0; i < review->after->len; i++) {
        Part *staged = review->after->pdata[i],
             *stored = parts_find(review->before, staged->feed, staged->input);
        if (!stored || stored == staged || stored->rows != staged->rows || part_is_missing(stored) ||
            !schema_serves_feeds(stored->schema, job->schema) ||
            (schema_covers_feeds(stored->schema, job->schema) &&
             schema_covers_feeds(job->schema, stored->schema)))
            continue;
        bool is_same;
        if (!difference_is_none_supplied(job->loader, job->cube, stored, staged, &is_same, &review->problem))
            return false;
        if (is_same) {
            review->after->pdata[i] = part_ref(stored);
            part_unref(staged);
        }
    }
    return true;
}

/* The staged parts that could stand for a stored one whose file no longer holds it. */
static GPtrArray *find_heirs(const Review *review, const Part *stored)
{
    GPtrArray *heirs = parts_new();
    const Delivery *delivery = deliveries_get(review->job->deliveries, stored->feed, stored->input);
    if (delivery && delivery_may_hold(delivery, stored->date))
        return heirs;
    for (guint i = 0; i < review->day->staged->len; i++) {
        Part *part = review->day->staged->pdata[i];
        if (g_str_equal(part->feed, stored->feed) || !name_find(review->job->cube->feeds, stored->feed))
            g_ptr_array_add(heirs, part_ref(part));
    }
    return heirs;
}

static bool has_same_rows(const GPtrArray *heirs, const Part *stored)
{
    uint64_t digest = 0;
    for (guint i = 0; i < heirs->len; i++) {
        const Part *heir = heirs->pdata[i];
        digest += heir->digest;
        if (heir->digest == stored->digest || g_str_equal(heir->input, stored->input))
            return true;
    }
    return digest == stored->digest || stored->rows == 0;
}

/* With no key, rows are told apart by all that their feed supplied. */
static GPtrArray *identity_of(const Job *job, const Part *stored)
{
    if (job->key->len)
        return g_ptr_array_ref(job->key);
    GPtrArray *names = g_ptr_array_new();
    for (size_t i = 0; i < job->schema->n_slots; i++) {
        const Slot *slot = &job->schema->slots[i];
        if (i == job->cube->date->index || (!slot->origin && schema_find(stored->schema, slot->name)))
            g_ptr_array_add(names, slot->name);
    }
    return names;
}

/* A file that was renamed, or corrected under a new name, must not count twice. Any other adds its rows. */
static bool drop_if_superseded(Review *review, Part *stored)
{
    Job *job = review->job;
    g_autoptr(GPtrArray) heirs = find_heirs(review, stored);
    if (heirs->len == 0)
        return true;
    if (!has_same_rows(heirs, stored)) {
        if (part_is_missing(stored))
            return true;
        g_autoptr(GPtrArray) identity = identity_of(job, stored);
        int64_t shared;
        if (!keys_count_shared(job->loader, stored, heirs, job->schema, identity, &shared, &review->problem))
            return false;
        if (shared * 2 < stored->rows)
            return true;
        if (job->key->len == 0 && !job->options->accept) {
            review->outcome = OUTCOME_HELD;
            return hold_lookalike(stored, heirs->pdata[0], shared, &review->problem);
        }
    }
    g_ptr_array_remove(review->after, stored);
    return true;
}

static bool drop_superseded(Review *review)
{
    for (guint i = 0; i < review->before->len; i++) {
        Part *stored = review->before->pdata[i];
        if (stored->carried_from == NO_DATE && g_ptr_array_find(review->after, stored, NULL) &&
            !drop_if_superseded(review, stored))
            return false;
    }
    return true;
}

/* A file that is overwritten with later dates leaves its earlier ones behind, and they are history. */
static void drop_vanished(Review *review)
{
    const RefreshOptions *options = review->job->options;
    for (guint i = 0; i < review->day->vanished->len; i++) {
        Part *part = review->day->vanished->pdata[i];
        if (options->accept && options->from == options->to)
            g_ptr_array_remove(review->after, part);
        else if (g_ptr_array_find(review->after, part, NULL))
            journal_kept(review->job->journal, part->input, part->date);
    }
}

static bool check_holds(Review *review)
{
    const Day *day = review->day;
    if (day->staged->len == 0 && !day->follows)
        return true;
    review->outcome = OUTCOME_WAITING;
    if (review->before->len == 0 &&
        !(undone_check_whole(review->job, day->date, &review->problem) &&
          hold_check_delivered(review->job, day->date, review->after, &review->problem)))
        return false;
    review->outcome = OUTCOME_HELD;
    for (guint i = day->staged->len; i-- > 0;)
        if (!hold_check_copy(review->job, day->staged->pdata[i], review->before, review->after,
                             &review->problem))
            return false;
    return hold_check_size(review->job, day->date, review->before, review->after, &review->problem);
}

static bool all_cover_lookups(const GPtrArray *parts, const Schema *schema)
{
    for (guint i = 0; i < parts->len; i++)
        if (!schema_covers_lookups(((const Part *)parts->pdata[i])->schema, schema))
            return false;
    return true;
}

static bool is_closed(const Job *job, Date date)
{
    return date <= job->closed_through && !job->options->accept;
}

/* A date that was held still has to catch up with the model, with the values that it had. */
static bool is_restated(const Job *job, Date date)
{
    g_autoptr(GPtrArray) stored = job_stored(job, date);
    bool is_covered = job_revisits(job, date);
    for (guint i = 0; i < stored->len; i++)
        is_covered |= job_revisits(job, ((const Part *)stored->pdata[i])->carried_from);
    return job->options->restate && is_covered &&
           !((is_closed(job, date) || job->cube->checks->len) && journal_has_problem(job->journal, date));
}

/* Staged parts have today's lookup values, and stored ones those that their date first got. */
static bool align_lookups(Review *review)
{
    Job *job = review->job;
    bool restate = is_restated(job, review->day->date);
    if (!restate && review->day->staged->len == 0 && all_cover_lookups(review->before, job->schema))
        return true;
    if (!job_start_lookups(job, &review->problem))
        return false;
    g_autoptr(GPtrArray) kept = restate ? parts_new() : g_ptr_array_ref(review->before);
    bool as_today = true;
    for (guint i = 0; i < kept->len; i++)
        as_today &= lookups_are_current(job->lookups, kept->pdata[i]);

    for (guint i = 0; i < review->after->len; i++) {
        Part *part = review->after->pdata[i];
        bool is_right = as_today ? lookups_are_current(job->lookups, part)
                                 : !g_ptr_array_find(review->day->staged, part, NULL) &&
                                       schema_covers_lookups(part->schema, job->schema);
        if (is_right)
            continue;
        Part *rejoined = lookups_rejoin(job->lookups, part, kept, &review->problem);
        if (!rejoined)
            return false;
        review->after->pdata[i] = rejoined;
        part_unref(part);
    }
    return true;
}

static bool needs_publishing(const Review *review)
{
    bool differs = review->before->len != review->after->len;
    for (guint i = 0; i < review->after->len && !differs; i++)
        differs = review->after->pdata[i] != review->before->pdata[i];
    return differs ||
           (review->after->len && !publisher_has_segment(review->job->publisher, review->day->date));
}

/* False where the date only catches up with the model. */
static bool may_change(const Review *review)
{
    const Day *day = review->day;
    return day->staged->len || day->withdrawn->len || day->follows || is_restated(review->job, day->date);
}

static bool check_keys(Review *review)
{
    Job *job = review->job;
    g_auto(Faults) faults = faults_new();
    if (!keys_find_repeated(job->loader, review->after, job->schema, job->key, &faults, &review->problem))
        return false;
    if (faults.n_kinds)
        misfits_find(job->loader, job->cube, review->after, NULL, &faults);
    return faults_check(&faults, &review->problem);
}

static bool find_difference(Review *review, Difference *difference)
{
    const Job *job = review->job;
    return difference_find(job->loader, job->cube, review->before, review->after, difference,
                           &review->problem);
}

/* A file that is only read again for a changed model is no news, so it is not held. */
static bool check_declared(Review *review)
{
    Job *job = review->job;
    Date date = review->day->date;
    if (job->cube->checks->len == 0 || job->options->accept || !may_change(review))
        return true;
    g_auto(Faults) failed = faults_new();
    if (!checks_judge(job, date, review->before, review->after, &failed, &review->problem)) {
        misfits_elaborate(job->loader, job->cube, review->after, &review->problem);
        return false;
    }
    if (failed.n_kinds == 0)
        return true;
    Difference difference;
    if (!find_difference(review, &difference))
        return false;
    if (!difference.is_revision)
        return true;
    review->outcome = OUTCOME_HELD;
    faults_check(&failed, &review->problem);
    return error_hint(
        &review->problem,
        "correct the rows or, if they are right, run `daybook refresh --accept%s --from %s --to %s`",
        is_restated(job, date) ? " --restate" : "", date_text(date).text, date_text(date).text);
}

static bool check_closed(Review *review)
{
    Job *job = review->job;
    Date date = review->day->date;
    bool restate = is_restated(job, date);
    if (!is_closed(job, date) || !may_change(review))
        return true;
    Difference difference;
    if (!find_difference(review, &difference))
        return false;
    if (!difference.is_revision)
        return true;
    g_autofree char *change = difference_describe(&difference);
    review->outcome = OUTCOME_HELD;
    error_set(&review->problem, DAYBOOK_ERROR_INPUT,
              "%s is held: %s is closed through %s, and this would %s (%s)", date_text(date).text,
              job->cube->name, date_text(job->closed_through).text,
              review->before->len ? "change the date" : "add the date", change);
    return error_hint(&review->problem, "to publish it, run `daybook refresh --accept%s`",
                      restate ? " --restate" : "");
}

static bool check_moved(Review *review)
{
    if (review->day->staged->len == 0 || is_closed(review->job, review->day->date) ||
        withheld_check(review->job, review->day->date, review->before, review->after, &review->problem))
        return true;
    review->outcome = OUTCOME_HELD;
    return false;
}

/* A date that only catches up with the model keeps the rows that it has. */
static bool apply_calendars(Review *review)
{
    Job *job = review->job;
    const Day *day = review->day;
    if (!day->follows && day->deliveries->len == 0 && day->withdrawn->len == 0)
        return true;
    review->outcome = OUTCOME_HELD;
    if (!hold_check_span(job, review->after, &review->problem))
        return false;
    review->outcome = OUTCOME_FAILED;
    g_autoptr(GPtrArray) kept = is_restated(job, day->date) ? parts_new() : g_ptr_array_ref(review->before);
    return carry_update(job, publisher_parts(job->publisher), day->date, kept, review->after,
                        &review->problem);
}

static bool run_steps(Review *review)
{
    Job *job = review->job;
    apply_changes(review);
    if (!publisher_fetch(job->publisher, review->before, &review->problem) || !keep_unchanged(review) ||
        !drop_superseded(review))
        return false;
    drop_vanished(review);
    if (!apply_calendars(review) || !check_holds(review))
        return false;
    review->outcome = OUTCOME_FAILED;
    return parts_check_present(review->after, &review->problem) && align_lookups(review) &&
           (!needs_publishing(review) || (check_keys(review) && check_declared(review))) &&
           check_closed(review) && check_moved(review);
}

bool review_would_pass(Job *job, const Day *day)
{
    g_auto(Review) review = review_of(job, day);
    return !day->failed && !day->held && !day->waiting && run_steps(&review);
}

static void count_stopped(Job *job, const Day *day, Outcome outcome)
{
    size_t *counts[] = {&job->summary->failed, &job->summary->held, &job->summary->waiting};
    *counts[outcome] += outcome != OUTCOME_WAITING || !gaps_hold(job->gaps, day->date);
    g_autoptr(GPtrArray) stored = job_stored(job, day->date);
    if (outcome == OUTCOME_WAITING && stored->len == 0)
        carry_offer(job, day->staged);
}

bool review_day(Job *job, const Day *day, Verdict *verdict, GError **error)
{
    *verdict = (Verdict){0};
    if (day->failed || day->held || day->waiting) {
        count_stopped(job, day, day->failed ? OUTCOME_FAILED : day->held ? OUTCOME_HELD : OUTCOME_WAITING);
        return true;
    }
    g_auto(Review) review = review_of(job, day);
    if (run_steps(&review)) {
        *verdict = (Verdict){needs_publishing(&review) ? g_ptr_array_ref(review.after) : NULL, true};
        return true;
    }
    /* A date that is only catching up with the model cannot be left behind. */
    if (review.problem->code != DAYBOOK_ERROR_INPUT ||
        (day->deliveries->len == 0 && !day->follows && review.outcome == OUTCOME_FAILED)) {
        g_propagate_error(error, g_steal_pointer(&review.problem));
        return false;
    }
    count_stopped(job, day, review.outcome);
    journal_problem(job->journal, review.outcome, day->date, day->date, review.problem);
    return !is_closed(job, day->date) || withheld_note(job, day->date, review.before, review.after, error);
}

bool review_needs_mending(const Job *job, Date date)
{
    g_autoptr(GPtrArray) parts = job_stored(job, date);
    return !parts_are_away(parts) &&
           (!publisher_has_segment(job->publisher, date) || !all_cover_lookups(parts, job->schema));
}
