#include "mart/job/staging.h"

#include "base/sql.h"
#include "mart/feed/import.h"
#include "mart/job/moves.h"
#include "mart/job/undone.h"
#include "mart/part_sql.h"

#include <unistd.h>

static Reading reading_of(const Job *job, const Feed *feed)
{
    return (Reading){.schema = job->schema,
                     .date = job->cube->date->name,
                     .key = job->key,
                     .rename = feed->rename,
                     .set = feed->set,
                     .reshape = feed->reshape,
                     .date_format = feed->date_format,
                     .line = feed->line,
                     .joins = lookups_joins(job->lookups),
                     .lookups = job->cube->lookups};
}

void staging_survey(Job *job, Delivery *delivery)
{
    Reading reading = reading_of(job, delivery->feed);
    g_autoptr(Import) import = import_open(job->loader, &reading, delivery->input, NULL);
    if (import)
        import_narrow_dates(import, &delivery->first, &delivery->last);
}

/* Stops every date that the file was seen to have, since its other rows alone would make a small day. */
static void reject_file(Job *job, Delivery *delivery, const GError *problem)
{
    Tally *tally = &job->loader->tally;
    g_autoptr(GPtrArray) seen = tally_list(tally);
    if (seen->len == 0 || ((const DateTally *)seen->pdata[seen->len - 1])->date == NO_DATE)
        tally_date(tally, input_likely_date(delivery->input));

    g_autoptr(GPtrArray) dates = tally_list(tally);
    Date first = NO_DATE, last = NO_DATE;
    for (guint i = 0; i < dates->len; i++) {
        Date date = ((const DateTally *)dates->pdata[i])->date;
        if (!job_covers(job, date))
            continue;
        job_day(job, date, NULL)->failed = true;
        first = first == NO_DATE ? date : first;
        last = date;
    }
    job->summary->failed += first == NO_DATE;
    journal_problem(job->journal, OUTCOME_FAILED, first, last, problem);
    delivery->state = DELIVERY_PARTIAL;
}

static bool is_stored(const Job *job, const Delivery *delivery, const DateTally *tally)
{
    g_autoptr(GPtrArray) stored = job_stored(job, tally->date);
    const Part *part = parts_find(stored, delivery->feed->name, delivery->input->name);
    return part && part->rows == tally->rows && part->digest == tally->digest &&
           schema_covers_feeds(part->schema, job->schema) && !part_is_missing(part);
}

/* Returns those of the tally's dates that need a part. */
static GPtrArray *sort_out_dates(Job *job, Delivery *delivery, const Import *import)
{
    g_autoptr(GPtrArray) dates = tally_list(&job->loader->tally);
    GPtrArray *changed = g_ptr_array_new();
    delivery->state = DELIVERY_STAGED;
    delivery->dates = g_array_new(false, false, sizeof(Date));
    for (guint i = 0; i < dates->len; i++) {
        DateTally *tally = dates->pdata[i];
        g_array_append_val(delivery->dates, tally->date);
        g_autoptr(GError) problem = NULL;
        if (!job_covers(job, tally->date)) {
            delivery->state = DELIVERY_PARTIAL;
        } else if (!import_check_date(import, tally, &problem)) {
            job_day(job, tally->date, delivery)->failed = true;
            journal_problem(job->journal, OUTCOME_FAILED, tally->date, tally->date, problem);
        } else if (!is_stored(job, delivery, tally)) {
            g_ptr_array_add(changed, tally);
        }
    }
    return changed;
}

static void add_part(Job *job, Delivery *delivery, const DateTally *tally, char *path)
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
    g_ptr_array_add(job_day(job, tally->date, delivery)->staged, part_new(&part));
}

/* The rows are sorted by date once, on disk if need be, so that each date then reads only its own. */
static bool split_by_date(Job *job, Delivery *delivery, const char *whole, const GPtrArray *changed,
                          GError **error)
{
    Loader *loader = job->loader;
    g_autoptr(GString) date = g_string_new(NULL);
    sql_name(date, job->cube->date->name);
    g_autoptr(GString) sql = g_string_new("CREATE TABLE sorted AS FROM read_parquet(");
    sql_path(sql, whole);
    g_string_append_printf(sql, ", hive_partitioning = false) WHERE %s IN (", date->str);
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
    if (changed->len == 1 && delivery->dates->len == 1) {
        add_part(job, delivery, changed->pdata[0], whole);
        return true;
    }
    bool split = changed->len == 0 || split_by_date(job, delivery, whole, changed, error);
    unlink(whole);
    return split;
}

/* A row with no date could belong to any, so it is a fault of the whole file. */
static bool check_all_dated(const Import *import, const Tally *tally, GError **error)
{
    g_autoptr(GPtrArray) dates = tally_list(tally);
    const DateTally *first = dates->len ? dates->pdata[0] : NULL;
    return !first || first->date != NO_DATE || import_check_date(import, first, error);
}

bool staging_read(Job *job, Delivery *delivery, GError **error)
{
    Loader *loader = job->loader;
    Reading reading = reading_of(job, delivery->feed);
    g_autofree char *path = loader_new_path(loader);
    g_autoptr(GError) problem = NULL;
    tally_reset(&loader->tally, job->cube->lookups->len);
    g_autoptr(Import) import = import_open(loader, &reading, delivery->input, &problem);
    if (!import || !input_checksum(delivery->input, &delivery->checksum, &problem) ||
        !import_run(import, path, &problem) || !check_all_dated(import, &loader->tally, &problem)) {
        unlink(path);
        if (problem->code != DAYBOOK_ERROR_INPUT) {
            g_propagate_error(error, g_steal_pointer(&problem));
            return false;
        }
        reject_file(job, delivery, problem);
        return true;
    }

    /* A file with only a header says that the date in its name has no rows. */
    if (g_tree_nnodes(loader->tally.dates) == 0 && delivery->input->named != NO_DATE)
        tally_date(&loader->tally, delivery->input->named);
    g_autoptr(GPtrArray) changed = sort_out_dates(job, delivery, import);
    return add_parts(job, delivery, path, changed, error) && undone_review(job, delivery, error) &&
           moves_review(job, delivery, error);
}
