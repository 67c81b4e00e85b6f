#include "mart/job/carry.h"

#include "model/former_names.h"
#include "model/names.h"

uint64_t carry_checksum(const CubeModel *cube)
{
    uint64_t checksum = 1;
    for (guint i = 0; i < cube->flows->len; i++)
        checksum += 2 * (uint64_t)g_str_hash(column_first_name(cube->flows->pdata[i]));
    return checksum;
}

/* The feed's last due date if its rows are carried to this one, or else NO_DATE. */
static Date due_before(const Job *job, const Feed *feed, Date date)
{
    return job->cube->kind == CUBE_SNAPSHOTS ? calendar_due_before(&feed->calendar, date) : NO_DATE;
}

/* The parts that the feed's rows on a day off come from. There are none while it is late. */
static GPtrArray *find_originals(const Job *job, const GPtrArray *all, const Feed *feed, Date date)
{
    Date due = due_before(job, feed, date);
    for (Date day = date - 1; due != NO_DATE && day >= due; day--) {
        g_autoptr(GPtrArray) stored = parts_between(all, day, day);
        g_autoptr(GPtrArray) own = parts_delivered_by(stored, feed->name, day);
        if (own->len == 0)
            g_ptr_array_extend_and_steal(own, parts_delivered_by(job->offered, feed->name, day));
        if (day == due || parts_rows(own))
            return g_steal_pointer(&own);
    }
    return parts_new();
}

static char *carried_name(const Part *original)
{
    return g_strdup_printf("%s, carried from %s", original->input, date_text(original->date).text);
}

static uint64_t carried_digest(const Job *job, const Part *original)
{
    return original->digest + carry_checksum(job->cube);
}

/* The part among `parts` that is an up-to-date copy of the original, or NULL. */
static Part *find_copy(const Job *job, const GPtrArray *parts, const Part *original)
{
    g_autofree char *name = carried_name(original);
    Part *copy = parts_find(parts, original->feed, name);
    return copy && copy->digest == carried_digest(job, original) && !part_is_lost(copy) ? copy : NULL;
}

static const Feed *feed_of(const Job *job, const Part *part)
{
    return name_find(job->cube->feeds, part->feed);
}

/* A carried part with no original in sight stays, unless its feed has given something else or has ended. */
static bool may_stay(const Job *job, const GPtrArray *all, const GPtrArray *parts, const Part *carried)
{
    const Feed *feed = feed_of(job, carried);
    g_autoptr(GPtrArray) own = parts_delivered_by(parts, carried->feed, carried->date);
    g_autoptr(GPtrArray) then = parts_between(all, carried->carried_from, carried->carried_from);
    g_autoptr(GPtrArray) originals = parts_delivered_by(then, carried->feed, carried->carried_from);
    bool has_delivered = parts_rows(own) || (own->len && feed && feed_is_due(feed, carried->date));
    return !has_delivered && (!feed || calendar_spans(&feed->calendar, carried->date)) &&
           (originals->len || then->len == 0);
}

/* What must change among a date's parts. */
typedef struct {
    GPtrArray *stale;     /* carried parts that are to go */
    GPtrArray *originals; /* those that are to be copied */
} Carrying;

static void carrying_clear(Carrying *carrying)
{
    g_ptr_array_unref(carrying->stale);
    g_ptr_array_unref(carrying->originals);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Carrying, carrying_clear)

/* Carried rows alone make no date. */
static Carrying compare(const Job *job, const GPtrArray *all, Date date, const GPtrArray *parts)
{
    Carrying carrying = {parts_new(), parts_new()};
    bool is_date = !parts_are_carried(parts);
    g_autoptr(GPtrArray) current = g_ptr_array_new();
    g_autoptr(GPtrArray) renewed = g_ptr_array_new(); /* of Feed */
    for (guint i = 0; is_date && i < job->cube->feeds->len; i++) {
        Feed *feed = job->cube->feeds->pdata[i];
        g_autoptr(GPtrArray) own = parts_delivered_by(parts, feed->name, date);
        g_autoptr(GPtrArray) originals = parts_rows(own) ? parts_new() : find_originals(job, all, feed, date);
        for (guint k = 0; k < originals->len; k++) {
            Part *original = originals->pdata[k], *copy = find_copy(job, parts, original);
            g_ptr_array_add(copy ? current : carrying.originals, copy ? copy : part_ref(original));
            g_ptr_array_add(renewed, feed);
        }
    }
    for (guint i = 0; i < parts->len; i++) {
        Part *part = parts->pdata[i];
        if (part->carried_from != NO_DATE && !g_ptr_array_find(current, part, NULL) &&
            (!is_date || g_ptr_array_find(renewed, feed_of(job, part), NULL) ||
             !may_stay(job, all, parts, part)))
            g_ptr_array_add(carrying.stale, part_ref(part));
    }
    return carrying;
}

bool carry_update(Job *job, const GPtrArray *all, Date date, const GPtrArray *first, GPtrArray *after,
                  GError **error)
{
    g_auto(Carrying) carrying = compare(job, all, date, after);
    if (!publisher_fetch(job->publisher, carrying.originals, error) ||
        !parts_check_present(carrying.originals, error) ||
        (carrying.originals->len && !job_start_lookups(job, error)))
        return false;
    for (guint i = 0; i < carrying.stale->len; i++)
        g_ptr_array_remove(after, carrying.stale->pdata[i]);
    for (guint i = 0; i < carrying.originals->len; i++) {
        Part *original = carrying.originals->pdata[i];
        Part *copy = lookups_carry(job->lookups, original, date, first, error);
        if (!copy)
            return false;
        g_free(copy->input);
        copy->input = carried_name(original);
        copy->digest = carried_digest(job, original);
        g_ptr_array_add(after, copy);
    }
    return true;
}

/* Days off follow their original also beyond --to. */
static void plan_date(Job *job, Date date)
{
    g_autoptr(GPtrArray) stored = job_stored(job, date);
    g_auto(Carrying) carrying = compare(job, publisher_parts(job->publisher), date, stored);
    bool follows = job_covers(job, date) && (carrying.stale->len || carrying.originals->len);
    for (guint i = 0; i < carrying.originals->len; i++)
        follows |= job_covers(job, ((const Part *)carrying.originals->pdata[i])->date);
    for (guint i = 0; i < stored->len; i++) {
        const Part *part = stored->pdata[i];
        const Feed *feed = feed_of(job, part);
        follows |= job_covers(job, date) && feed && !calendar_spans(&feed->calendar, date);
        follows |= job_covers(job, part->carried_from) &&
                   ((job->options->restate && job_revisits(job, part->carried_from)) ||
                    g_ptr_array_find(carrying.stale, part, NULL));
    }
    if (follows && date >= job->frozen_before)
        job_day(job, date, NULL)->follows = true;
}

void carry_plan(Job *job)
{
    g_autoptr(GArray) dates = parts_dates(publisher_parts(job->publisher));
    for (guint i = 0; i < dates->len; i++)
        plan_date(job, g_array_index(dates, Date, i));
}

bool carry_reaches(const Job *job, Date since, Date date)
{
    for (guint i = 0; i < job->cube->feeds->len; i++) {
        Date due = due_before(job, job->cube->feeds->pdata[i], date);
        if (due != NO_DATE && due <= since)
            return true;
    }
    return false;
}

void carry_plan_after(Job *job, Date date)
{
    g_autoptr(GPtrArray) left = job_stored(job, date);
    for (Date later = date + 1; carry_reaches(job, date, later); later++) {
        plan_date(job, later);
        g_autoptr(GPtrArray) stored = job_stored(job, later);
        for (guint i = 0; left->len == 0 && i < stored->len; i++) {
            Part *part = stored->pdata[i];
            if (part->carried_from != date)
                continue;
            Day *day = job_day(job, later, NULL);
            day->follows = true;
            g_ptr_array_add(day->withdrawn, part_ref(part));
        }
    }
}

void carry_offer(Job *job, const GPtrArray *parts)
{
    if (parts->len == 0)
        return;
    parts_add_all(job->offered, parts);
    Date date = ((const Part *)parts->pdata[0])->date;
    for (Date later = date + 1; carry_reaches(job, date, later); later++)
        plan_date(job, later);
}
