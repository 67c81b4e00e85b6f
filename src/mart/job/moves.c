#include "mart/job/moves.h"

#include "mart/feed/repeats.h"
#include "mart/job/holds.h"

#include <stdlib.h>

/* Each array is of parts, by date. */
typedef struct {
    Job *job;
    Delivery *delivery;
    GPtrArray *stored; /* all that the file has given */
    GPtrArray *staged;
    GPtrArray *lost;      /* of the stored, those that it has only now dropped */
    GPtrArray *corrected; /* stored parts whose rows seem to have moved, or to have been deleted */
} Moves;

static void moves_clear(Moves *moves)
{
    g_ptr_array_unref(moves->stored);
    g_ptr_array_unref(moves->staged);
    g_ptr_array_unref(moves->lost);
    g_ptr_array_unref(moves->corrected);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Moves, moves_clear)

static void gather(Moves *moves)
{
    const Delivery *delivery = moves->delivery;
    const char *feed = delivery->feed->name, *input = delivery->input->name;
    const GPtrArray *all = publisher_parts(moves->job->publisher);
    for (guint i = 0; i < all->len; i++) {
        Part *part = all->pdata[i];
        if (!g_str_equal(part->input, input) || !g_str_equal(part->feed, feed))
            continue;
        g_ptr_array_add(moves->stored, part_ref(part));
        if (!delivery_may_hold(delivery, part->date) && delivery_may_have_held(delivery, part->date))
            g_ptr_array_add(moves->lost, part_ref(part));
    }
    for (guint i = 0; i < delivery->dates->len; i++) {
        const Day *day = g_tree_lookup(moves->job->agenda, &g_array_index(delivery->dates, Date, i));
        Part *part = day ? parts_find(day->staged, feed, input) : NULL;
        if (part)
            g_ptr_array_add(moves->staged, part_ref(part));
    }
}

/* The part of a file that has gone, which a staged one repeats exactly, or NULL. */
static const Part *find_namesake(const Moves *moves)
{
    for (guint i = 0; i < moves->staged->len; i++) {
        const Part *staged = moves->staged->pdata[i];
        g_autoptr(GPtrArray) stored = job_stored(moves->job, staged->date);
        for (guint k = 0; k < stored->len; k++) {
            const Part *part = stored->pdata[k];
            if (part->rows && part->digest == staged->digest &&
                !deliveries_get(moves->job->deliveries, part->feed, part->input))
                return part;
        }
    }
    return NULL;
}

/* A renamed file has also lost what it had under its old name. Gives the parts of that name. */
static GPtrArray *parts_before_renaming(const Moves *moves)
{
    GPtrArray *parts = parts_new();
    const Part *namesake = find_namesake(moves);
    const GPtrArray *all = publisher_parts(moves->job->publisher);
    for (guint i = 0; namesake && i < all->len; i++) {
        Part *part = all->pdata[i];
        if (g_str_equal(part->input, namesake->input) && g_str_equal(part->feed, namesake->feed))
            g_ptr_array_add(parts, part_ref(part));
    }
    return parts;
}

/* Those of `lost` whose rows are among what the file has gained up to the date `last`. */
static GPtrArray *find_regained(const Moves *moves, const GPtrArray *stored, const GPtrArray *lost, Date last,
                                GError **error)
{
    g_autoptr(GPtrArray) gained = parts_between(moves->staged, DATE_MIN, last);
    g_autoptr(GPtrArray) replaced = parts_new();
    for (guint i = 0; i < gained->len; i++) {
        Date date = ((const Part *)gained->pdata[i])->date;
        g_ptr_array_extend_and_steal(replaced, parts_between(stored, date, date));
    }
    if (!publisher_fetch(moves->job->publisher, replaced, error))
        return NULL;
    g_autoptr(GPtrArray) present = parts_present(replaced);
    const Job *job = moves->job;
    return repeats_find(job->loader, job->schema, job->cube->date->name, lost, gained, present, error);
}

/* Those of `lost` whose rows the nearest other date has too, as in a feed whose days are all alike. */
static GPtrArray *find_usual(const Moves *moves, const GPtrArray *stored, GPtrArray *lost, GError **error)
{
    Date date = lost->len ? ((const Part *)lost->pdata[lost->len - 1])->date : 0;
    Part *nearest = NULL;
    for (guint i = 0; i < stored->len; i++) {
        Part *part = stored->pdata[i];
        if ((!nearest || abs(part->date - date) <= abs(nearest->date - date)) &&
            !g_ptr_array_find(lost, part, NULL) && !part_is_missing(part))
            nearest = part;
    }
    g_autoptr(GPtrArray) other = parts_new();
    g_autoptr(GPtrArray) none = parts_new();
    if (nearest)
        g_ptr_array_add(other, part_ref(nearest));
    const Job *job = moves->job;
    return repeats_find(job->loader, job->schema, job->cube->date->name, lost, other, none, error);
}

/* A rolling export drops its oldest dates and adds later ones. It differs from a correction only in that the
 * dropped rows do not come back, or are those of any day and come back at the end. */
static bool find_moved(Moves *moves, const GPtrArray *stored, const GPtrArray *dropped, GError **error)
{
    if (dropped->len == 0)
        return true;
    Date end = ((const Part *)stored->pdata[stored->len - 1])->date;
    if (!publisher_fetch(moves->job->publisher, dropped, error))
        return false;
    g_autoptr(GPtrArray) present = parts_present(dropped);
    g_autoptr(GPtrArray) regained = find_regained(moves, stored, present, DATE_MAX, error);
    g_autoptr(GPtrArray) usual = regained ? find_usual(moves, stored, regained, error) : NULL;
    g_autoptr(GPtrArray) within = usual ? find_regained(moves, stored, usual, end - 1, error) : NULL;
    for (guint i = 0; within && i < regained->len; i++) {
        Part *part = regained->pdata[i];
        if (!g_ptr_array_find(usual, part, NULL) || g_ptr_array_find(within, part, NULL))
            g_ptr_array_add(moves->corrected, part_ref(part));
    }
    return within != NULL;
}

/* A date after the file's first cannot have rolled out of it. */
static bool is_gap(const Delivery *delivery, const Part *lost)
{
    return delivery->dates->len && lost->date > g_array_index(delivery->dates, Date, 0);
}

static bool find_corrected(Moves *moves, GError **error)
{
    g_autoptr(GPtrArray) leading = parts_new();
    for (guint i = 0; i < moves->lost->len; i++) {
        Part *part = moves->lost->pdata[i];
        g_ptr_array_add(is_gap(moves->delivery, part) ? moves->corrected : leading, part_ref(part));
    }
    g_autoptr(GPtrArray) renamed = parts_before_renaming(moves);
    g_autoptr(GPtrArray) left = parts_new();
    for (guint i = 0; i < renamed->len; i++)
        if (!delivery_may_hold(moves->delivery, ((const Part *)renamed->pdata[i])->date))
            g_ptr_array_add(left, part_ref(renamed->pdata[i]));
    return find_moved(moves, moves->stored, leading, error) && find_moved(moves, renamed, left, error);
}

/* A date that the file still has, and that will keep rows which the file has taken from it; or NO_DATE. */
static Date find_stopped(const Moves *moves)
{
    Job *job = moves->job;
    for (guint i = 0; i < moves->stored->len; i++) {
        const Part *part = moves->stored->pdata[i];
        const Day *day = g_tree_lookup(job->agenda, &part->date);
        const DateTally *tally = g_tree_lookup(job->loader->tally.dates, &part->date);
        if (!day || !tally || tally->rows >= part->rows)
            continue;
        g_autoptr(GPtrArray) before = job_stored(job, part->date);
        g_autoptr(GPtrArray) after = job_stored(job, part->date);
        parts_put_all(after, day->staged);
        if (day->failed || day->waiting || !hold_check_size(job, part->date, before, after, NULL))
            return part->date;
    }
    return NO_DATE;
}

static void hold(const Moves *moves, Date date, const GError *reason)
{
    if (!job_covers(moves->job, date))
        return;
    job_day(moves->job, date, moves->delivery)->held = true;
    journal_problem(moves->job->journal, OUTCOME_HELD, date, date, reason);
}

static void hold_corrected(const Moves *moves, const Part *part)
{
    g_autoptr(GError) reason = NULL;
    bool gap = is_gap(moves->delivery, part);
    error_set(&reason, DAYBOOK_ERROR_INPUT,
              "%s is held: %s now has no rows for it, where it had %" G_GINT64_FORMAT "%s",
              date_text(part->date).text, moves->delivery->input->name, part->rows,
              gap ? "" : ", and has such rows on another date");
    if (gap)
        error_hint(&reason, "they stay until you run `daybook refresh --accept`");
    else
        error_hint(&reason,
                   "if they have moved, run `daybook refresh --accept`; to keep both, add `--from %s`",
                   date_text(part->date + 1).text);
    hold(moves, part->date, reason);
}

static void hold_together(const Moves *moves)
{
    Date cause =
        moves->corrected->len ? ((const Part *)moves->corrected->pdata[0])->date : find_stopped(moves);
    for (guint i = 0; i < moves->corrected->len; i++)
        hold_corrected(moves, moves->corrected->pdata[i]);
    for (guint i = 0; cause != NO_DATE && i < moves->staged->len; i++) {
        Date date = ((const Part *)moves->staged->pdata[i])->date;
        if (date == cause)
            continue;
        g_autoptr(GError) reason = NULL;
        error_set(&reason, DAYBOOK_ERROR_INPUT, "%s is held: %s may have moved rows to it from %s",
                  date_text(date).text, moves->delivery->input->name, date_text(cause).text);
        error_hint(&reason, "it loads together with that date");
        hold(moves, date, reason);
    }
}

static void put_on_agenda(const Moves *moves, Part *part, bool is_withdrawn)
{
    if (part->date < moves->job->frozen_before)
        return;
    if (!job_covers(moves->job, part->date)) {
        moves->delivery->state = DELIVERY_PARTIAL;
        return;
    }
    /* It has only rolled out of the file. */
    if (part->is_away && !is_withdrawn && !moves->job->options->accept)
        return;
    Day *day = job_day(moves->job, part->date, moves->delivery);
    g_ptr_array_add(is_withdrawn ? day->withdrawn : day->vanished, part_ref(part));
}

bool moves_review(Job *job, Delivery *delivery, GError **error)
{
    g_auto(Moves) moves = {job, delivery, parts_new(), parts_new(), parts_new(), parts_new()};
    gather(&moves);
    /* Those in a database are left to shifts_review. */
    bool is_events = job->cube->kind == CUBE_EVENTS && !feed_is_fetched(delivery->feed);
    if (!deliveries_forget(job->deliveries, delivery, moves.lost, error) ||
        (is_events && !find_corrected(&moves, error)))
        return false;
    for (guint i = 0; i < moves.stored->len; i++)
        if (!delivery_may_hold(delivery, ((const Part *)moves.stored->pdata[i])->date))
            put_on_agenda(&moves, moves.stored->pdata[i], false);
    for (guint i = 0; job->options->accept && i < moves.corrected->len; i++)
        put_on_agenda(&moves, moves.corrected->pdata[i], true);
    if (is_events && !job->options->accept)
        hold_together(&moves);
    return true;
}
