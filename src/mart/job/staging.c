#include "mart/job/staging.h"

#include "base/sql.h"
#include "mart/feed/import.h"
#include "mart/job/access.h"
#include "mart/job/carry.h"
#include "mart/job/moves.h"
#include "mart/job/undone.h"
#include "mart/part_sql.h"

#include <unistd.h>

Reading staging_reading(const Job *job, const Feed *feed)
{
    return (Reading){.schema = job->schema,
                     .date = job->cube->date->name,
                     .key = job->key,
                     .rename = feed->rename,
                     .set = feed->set,
                     .reshape = feed->reshape,
                     .date_format = feed->notation.date_format,
                     .line = feed->line,
                     .joins = job->lookups ? lookups_joins(job->lookups) : NULL,
                     .lookups = job->cube->lookups,
                     .cube = job->cube};
}

void staging_survey(Job *job, Delivery *delivery)
{
    Reading reading = staging_reading(job, delivery->feed);
    g_autoptr(Import) import = import_open(job->loader, &reading, delivery->input, NULL);
    if (import && delivery->loaded_as && import_lacks_only_others(import, delivery->loaded_as)) {
        delivery->state = DELIVERY_LOADED;
        delivery->dates = g_array_copy(delivery->former);
    } else if (import) {
        import_narrow_dates(import, &delivery->first, &delivery->last);
    }
}

/* Stops every date that the file was seen to have, since its other rows alone would make a small day. */
void staging_reject(Job *job, Delivery *delivery, const GError *problem)
{
    Tally *tally = &job->loader->tally;
    if (delivery->input->is_fetched)
        tally_reset(tally, 0);
    g_autoptr(GPtrArray) seen = tally_list(tally);
    if (seen->len == 0 || ((const DateTally *)seen->pdata[seen->len - 1])->date == NO_DATE)
        tally_date(tally, input_likely_date(delivery->input));

    g_autoptr(GPtrArray) dates = tally_list(tally);
    Date first = NO_DATE, last = NO_DATE;
    for (guint i = 0; i < dates->len; i++) {
        Date date = ((const DateTally *)dates->pdata[i])->date;
        if (!job_covers(job, date) || !calendar_spans(&delivery->feed->calendar, date))
            continue;
        job_day(job, date, NULL)->failed = true;
        first = first == NO_DATE ? date : first;
        last = date;
    }
    job->summary->failed += first == NO_DATE;
    journal_problem(job->journal, OUTCOME_FAILED, first, last, problem);
    delivery->state = DELIVERY_PARTIAL;
}

/* The stored parts that the delivery stands for. A database or a replica gives all that its feed has on the
 * date. */
static GPtrArray *stored_of(const Job *job, const Delivery *delivery, Date date)
{
    GPtrArray *own = job_stored_of_feed(job, delivery->feed, date);
    for (guint i = own->len; i-- > 0 && delivery->feed->files;)
        if (!g_str_equal(((const Part *)own->pdata[i])->input, delivery->input->name))
            g_ptr_array_remove_index(own, i);
    return own;
}

static bool is_stored(const Job *job, const Delivery *delivery, const DateTally *tally)
{
    g_autoptr(GPtrArray) stored = stored_of(job, delivery, tally->date);
    uint64_t digest = 0;
    for (guint i = 0; i < stored->len; i++) {
        const Part *part = stored->pdata[i];
        if (!schema_covers_feeds(part->schema, job->schema) || part_is_lost(part))
            return false;
        digest += part->digest;
    }
    return stored->len && parts_rows(stored) == tally->rows && digest == tally->digest;
}

/* Sets `needs_part`. A database's `ready` was asked before its rows were fetched. */
static bool sort_out_date(ReadyAsker *asker, Delivery *delivery, Import *import, const DateTally *tally,
                          bool *needs_part, GError **error)
{
    Job *job = asker->job;
    Date date = tally->date;
    g_autoptr(GError) problem = NULL;
    bool is_sound = tally->n_bad == 0, is_ready = true;
    *needs_part = false;
    if (date < job->frozen_before)
        return true;
    if (!job_covers(job, date)) {
        delivery->state = DELIVERY_PARTIAL;
        return true;
    }
    if (is_sound && is_stored(job, delivery, tally))
        return true;
    if (!delivery->input->is_fetched && !access_ask_ready(asker, date, &is_ready, error))
        return false;
    if (!is_ready) {
        job_day(job, date, delivery);
        access_wait(job, delivery->feed, date);
    } else if (!import_check_date(import, tally, &problem)) {
        job_day(job, date, delivery)->failed = true;
        journal_problem(job->journal, OUTCOME_FAILED, date, date, problem);
    }
    *needs_part = is_ready && is_sound;
    return true;
}

static void begin_staged(Delivery *delivery)
{
    delivery->state = DELIVERY_STAGED;
    delivery->is_clipped = false;
    delivery->dates = g_array_new(false, false, sizeof(Date));
}

/* Returns those of the tally's dates that need a part. */
static GPtrArray *sort_out_dates(Job *job, Delivery *delivery, Import *import, GError **error)
{
    g_autoptr(GPtrArray) dates = tally_list(&job->loader->tally);
    g_autoptr(GPtrArray) changed = g_ptr_array_new();
    g_auto(ReadyAsker) asker = {.job = job, .feed = delivery->feed};
    begin_staged(delivery);
    for (guint i = 0; i < dates->len; i++) {
        DateTally *tally = dates->pdata[i];
        bool needs_part = false;
        if (!calendar_spans(&delivery->feed->calendar, tally->date)) {
            delivery->is_clipped = true;
        } else if (tally->rows == 0 && !feed_is_due(delivery->feed, tally->date)) {
            /* An empty file says nothing on a day off, and is read again in case the calendar changes. */
            delivery->state = DELIVERY_PARTIAL;
        } else {
            g_array_append_val(delivery->dates, tally->date);
            if (!sort_out_date(&asker, delivery, import, tally, &needs_part, error))
                return NULL;
        }
        if (needs_part)
            g_ptr_array_add(changed, tally);
    }
    return g_steal_pointer(&changed);
}

static Part *part_of(const Job *job, const Delivery *delivery, const DateTally *tally, char *path)
{
    g_autofree char *lookups = lookups_describe(job->lookups, tally);
    Part part = {.date = tally->date,
                 .feed = delivery->feed->name,
                 .input = delivery->input->name,
                 .path = path,
                 .rows = tally->rows,
                 .digest = tally->digest,
                 .schema = job->schema,
                 .lookups = lookups,
                 .carried_from = NO_DATE};
    return part_new(&part);
}

/* Once for each lookup, since `status` counts them all. */
static void note_unmatched(Job *job, const Delivery *delivery, const DateTally *tally)
{
    for (guint i = 0; i < job->cube->lookups->len; i++) {
        Lookup *lookup = job->cube->lookups->pdata[i];
        if (tally->unmatched[i] && g_hash_table_add(job->warned, lookup))
            journal_notice(
                job->journal,
                "%s has rows with no match in the lookup %s, which get blanks; `daybook status` counts them",
                delivery->input->name, lookup->name);
    }
}

static void add_part(Job *job, Delivery *delivery, const DateTally *tally, char *path)
{
    note_unmatched(job, delivery, tally);
    g_ptr_array_add(job_day(job, tally->date, delivery)->staged, part_of(job, delivery, tally, path));
}

/* Its rows are only there to be carried. It is read again unless the days off that they change are published.
 */
static void offer_base(Job *job, Delivery *delivery, char *path)
{
    g_autoptr(GPtrArray) parts = parts_new();
    g_ptr_array_add(parts, part_of(job, delivery, tally_date(&job->loader->tally, delivery->first), path));
    begin_staged(delivery);
    carry_offer(job, parts);
    for (Date date = delivery->first + 1;
         calendar_due_before(&delivery->feed->calendar, date) == delivery->first; date++)
        if (g_tree_lookup(job->agenda, &date))
            job_day(job, date, delivery);
}

/* The rows are sorted by date once, on disk if need be, so that each date then reads only its own. */
static bool split_by_date(Job *job, Delivery *delivery, const char *whole, const GPtrArray *changed,
                          GError **error)
{
    Loader *loader = job->loader;
    g_autoptr(GString) date = g_string_new(NULL);
    sql_name(date, job->cube->date->name);
    g_autoptr(GString) sql = g_string_new("CREATE TABLE sorted AS FROM ");
    sql_parquet(sql, whole);
    g_string_append_printf(sql, " WHERE %s IN (", date->str);
    for (guint i = 0; i < changed->len; i++) {
        g_string_append(sql, i ? ", " : "");
        sql_value(sql, job->cube->date->type, &VALUE_NUMBER(((const DateTally *)changed->pdata[i])->date));
    }
    g_string_append_printf(sql, ") ORDER BY %s, " LINE_COLUMN, date->str);
    if (!duck_run(loader->duck, sql->str, error))
        return false;

    for (guint i = 0; i < changed->len; i++) {
        const DateTally *tally = changed->pdata[i];
        g_autofree char *path = loader_new_path(loader);
        g_string_printf(sql, "FROM sorted WHERE %s = ", date->str);
        sql_value(sql, job->cube->date->type, &VALUE_NUMBER(tally->date));
        if (!loader_write(loader, sql->str, job->schema, path, error))
            return false;
        add_part(job, delivery, tally, path);
    }
    return duck_run(loader->duck, "DROP TABLE sorted", error);
}

/* `whole` has all the file's rows. It becomes the part, or is removed. */
static bool add_parts(Job *job, Delivery *delivery, char *whole, const GPtrArray *changed, GError **error)
{
    if (changed->len == 1 && g_tree_nnodes(job->loader->tally.dates) == 1) {
        add_part(job, delivery, changed->pdata[0], whole);
        return true;
    }
    bool split = changed->len == 0 || split_by_date(job, delivery, whole, changed, error);
    unlink(whole);
    return split;
}

/* A row with no date could belong to any, so it is a fault of the whole file. */
static bool check_all_dated(Import *import, const Tally *tally, GError **error)
{
    g_autoptr(GPtrArray) dates = tally_list(tally);
    const DateTally *first = dates->len ? dates->pdata[0] : NULL;
    return !first || first->date != NO_DATE || import_check_date(import, first, error);
}

/* Those of another date would be fetched again with it, and count twice. */
static bool check_fetched(const Delivery *delivery, Import *import, const Tally *tally, GError **error)
{
    g_autoptr(GPtrArray) dates = tally_list(tally);
    for (guint i = 0; delivery->input->is_fetched && i < dates->len; i++) {
        const DateTally *other = dates->pdata[i];
        if (other->date == delivery->first) {
            if (!import_check_date(import, other, error))
                return false;
            continue;
        }
        error_set(error, DAYBOOK_ERROR_INPUT, "%s gives rows of another date, %s", delivery->input->name,
                  date_text(other->date).text);
        return error_hint(error, "its `sql` must select only the rows of :date, or else give them that date");
    }
    return true;
}

/* The mart keeps no currency signs, so the last file that each feed has loaded stands for it. */
static void recall_signs(Job *job)
{
    const Feed *recalled = NULL;
    for (guint i = job->deliveries->all->len; i-- > 0;) {
        const Delivery *delivery = job->deliveries->all->pdata[i];
        if (delivery->state != DELIVERY_LOADED || delivery->feed == recalled || !delivery->feed->files)
            continue;
        recalled = delivery->feed;
        Reading reading = staging_reading(job, delivery->feed);
        g_autoptr(Import) import = import_open(job->loader, &reading, delivery->input, NULL);
        if (import) {
            import_sample_signs(import);
            import_check_signs(import, NULL);
        }
    }
}

static bool check_signs(Job *job, const Import *import, GError **error)
{
    if (!import_has_signs(import))
        return true;
    if (g_hash_table_size(job->loader->signs) == 0)
        recall_signs(job);
    return import_check_signs(import, error);
}

bool staging_read_nothing(Job *job, Delivery *delivery, GError **error)
{
    g_autoptr(GPtrArray) stored = stored_of(job, delivery, delivery->first);
    if (delivery->is_base || (stored->len == 0 && !delivery->recorded)) {
        delivery->state = DELIVERY_PARTIAL;
        return true;
    }
    begin_staged(delivery);
    return undone_review(job, delivery, error) && moves_review(job, delivery, error);
}

bool staging_read(Job *job, Delivery *delivery, GError **error)
{
    Loader *loader = job->loader;
    Reading reading = staging_reading(job, delivery->feed);
    g_autofree char *path = loader_new_path(loader);
    g_autoptr(GError) problem = NULL;
    tally_reset(&loader->tally, job->cube->lookups->len);
    g_autoptr(Import) import = import_open(loader, &reading, delivery->input, &problem);
    if (!import ||
        !(delivery->input->is_fetched || input_checksum(delivery->input, &delivery->checksum, &problem)) ||
        !import_run(import, path, &problem) || !check_all_dated(import, &loader->tally, &problem) ||
        !check_fetched(delivery, import, &loader->tally, &problem) || !check_signs(job, import, &problem)) {
        unlink(path);
        if (problem->code != DAYBOOK_ERROR_INPUT) {
            g_propagate_error(error, g_steal_pointer(&problem));
            return false;
        }
        staging_reject(job, delivery, problem);
        return true;
    }

    /* A file with only a header says that the date in its name has no rows. */
    if (g_tree_nnodes(loader->tally.dates) == 0 && delivery->input->named != NO_DATE)
        tally_date(&loader->tally, delivery->input->named);
    if (delivery->is_base) {
        offer_base(job, delivery, path);
        return true;
    }
    g_autoptr(GPtrArray) changed = sort_out_dates(job, delivery, import, error);
    return changed && add_parts(job, delivery, path, changed, error) && undone_review(job, delivery, error) &&
           moves_review(job, delivery, error);
}
