#include "mart/job/vetting.h"

#include "base/sql.h"
#include "cube/store/manifest.h"
#include "mart/catalog_sql.h"
#include "mart/feed/keys.h"
#include "mart/job/batch.h"
#include "mart/job/segments.h"
#include "mart/model_change.h"
#include "mart/part_sql.h"
#include "mart/readable.h"
#include "model/former_names.h"

/* How today's model differs from the one that the cube was last built for. */
typedef struct {
    bool columns, key, kind;
} Changes;

static bool find_changes(const Job *job, Changes *changes, GError **error)
{
    g_autofree char *key = change_spell_key(job->cube);
    g_auto(Rows) rows = catalog_rows(job->catalog,
                                     "SELECT manifest, key_columns <> ?2, kind <> ?3 FROM manifests"
                                     " JOIN cubes ON name = cube WHERE cube = ?1 AND died IS NULL",
                                     BIND(TEXT(job->cube->name), TEXT(key), INTEGER(job->cube->kind)));
    if (!rows_next(&rows))
        return rows_finish(&rows, error);
    g_autoptr(Manifest) manifest = manifest_parse(job->cube, rows_text(&rows, 0), NULL);
    *changes = (Changes){!manifest, rows_integer(&rows, 1), rows_integer(&rows, 2)};
    return true;
}

/* What was archived, summarised or carried forward by the rules of one kind is wrong for the other. */
static bool check_kind(const Job *job, GError **error)
{
    const GPtrArray *parts = publisher_parts(job->publisher);
    bool is_bound = job->frozen_before != DATE_MIN;
    for (guint i = 0; i < parts->len; i++) {
        const Part *part = parts->pdata[i];
        is_bound |= part->is_away || part->carried_from != NO_DATE;
    }
    if (!is_bound && (job->options->accept || parts->len == 0))
        return true;
    bool is_events = job->cube->kind == CUBE_EVENTS;
    error_set(error, DAYBOOK_ERROR_MODEL, "daybook.yaml: %s was loaded as %s, and as %s its dates would %s",
              job->cube->name, is_events ? "snapshots" : "events", is_events ? "events" : "snapshots",
              is_events ? "be added up" : "no longer be added up");
    return error_hint(error, "put `kind` back, or %s",
                      is_bound ? "give the cube a new name to load it afresh, since it has archived or "
                                 "carried rows"
                               : "run `daybook refresh --accept` if it was wrong");
}

static bool check_names(Job *job, GError **error)
{
    g_autoptr(GError) refusal = NULL;
    if (change_check_names(job->catalog, job->cube, publisher_parts(job->publisher), &refusal))
        return true;
    if (refusal->code == DAYBOOK_ERROR_STALE && job->options->accept) {
        int64_t version;
        /* A running server looks again only at a new version. */
        return change_accept_names(job->catalog, job->cube, publisher_parts(job->publisher), error) &&
               batch_next_version(job->catalog, &version, error);
    }
    if (refusal->code == DAYBOOK_ERROR_STALE)
        refusal->code = DAYBOOK_ERROR_MODEL;
    g_propagate_error(error, g_steal_pointer(&refusal));
    return false;
}

/* Once `was` has joined two names, deleting it must be refused again. */
static bool forget_accepted(const Job *job, GError **error)
{
    for (size_t i = 0; i < job->cube->n_stored; i++) {
        const Column *column = job->cube->columns->pdata[i];
        for (guint k = 0; column->former && k < column->former->len; k++)
            if (!catalog_run(
                    job->catalog,
                    "DELETE FROM accepted_changes WHERE (cube, stored, wanted) = (?, lower(?), lower(?))",
                    BIND(TEXT(job->cube->name), TEXT(column->former->pdata[k]), TEXT(column->name)), error))
                return false;
    }
    return true;
}

static bool surely_holds(Type wanted, Type stored)
{
    return type_equal(wanted, stored) || wanted.kind == TYPE_TEXT ||
           (wanted.kind == TYPE_DECIMAL && stored.kind == TYPE_DECIMAL && wanted.scale >= stored.scale &&
            wanted.precision - wanted.scale >= stored.precision - stored.scale);
}

/* Asks `question` of the part's column, read as `type`. Sets `answer` to NULL if there is none. */
static bool ask_column(Job *job, Part *part, const Slot *slot, const char *question, char **answer,
                       GError **error)
{
    g_autoptr(GPtrArray) alone = parts_of_one(part);
    g_autoptr(Readable) readable = readable_new(job->model, job->cube, alone, NULL, error);
    if (!readable || !job_start_loader(job, error))
        return false;
    g_autoptr(Schema) schema = schema_new();
    schema_add(schema, slot->name, slot->type, NULL);
    g_autoptr(GString) sql = g_string_new(NULL);
    g_string_printf(sql, "SELECT %s FROM (", question);
    parts_select(readable->parts, schema, sql);
    g_string_append(sql, ") AS stored (cell)");
    g_autoptr(GError) failure = NULL;
    *answer = loader_ask(job->loader, sql->str, &failure);
    if (!failure)
        return true;
    if (segments_check_fit(job->cube, failure, error))
        g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

static bool check_zeros(Job *job, Part *part, const Slot *stored, GError **error)
{
    const char *first_name = cube_first_name(job->cube, stored->name);
    bool is_accepted;
    g_autofree char *code = NULL;
    if (!change_is_accepted(job->catalog, job->cube->name, first_name, first_name, &is_accepted, error) ||
        (!is_accepted &&
         !ask_column(job, part, stored, "min(cell) FILTER (regexp_matches(cell, '^ *0[0-9]+ *$'))", &code,
                     error)))
        return false;
    if (!code)
        return true;
    if (job->options->accept)
        return change_accept(job->catalog, job->cube->name, first_name, first_name, error);
    error_set(error, DAYBOOK_ERROR_MODEL,
              "daybook.yaml: as a number, the column %s would lose its leading zeros, as in \"%.40s\" on %s",
              stored->name, code, date_text(part->date).text);
    return error_hint(error, "keep it as text, or run `daybook refresh --accept` if the zeros mean nothing");
}

/* Whether the dates in the mart fit is found as the cube is rebuilt, after any corrections to them. */
static bool check_types(Job *job, Part *part, GError **error)
{
    for (size_t i = 0; !part_is_lost(part) && i < job->schema->n_slots; i++) {
        const Slot *wanted = &job->schema->slots[i], *stored = schema_find(part->schema, wanted->name);
        if (!stored || surely_holds(wanted->type, stored->type))
            continue;
        if (stored->type.kind == TYPE_TEXT && type_is_numeric(wanted->type) &&
            !check_zeros(job, part, stored, error))
            return false;
        g_autofree char *greatest = NULL;
        if (part->is_away && !ask_column(job, part, wanted, "max(cell)", &greatest, error)) {
            g_prefix_error(error, "%s is archived: ", date_text(part->date).text);
            return false;
        }
    }
    return true;
}

/* Likewise, the dates in the mart have their keys checked as they are rebuilt. */
static bool check_archived_key(Job *job, Date date, GError **error)
{
    g_autoptr(GPtrArray) parts = job_stored(job, date);
    if (!parts_are_away(parts))
        return true;
    g_autoptr(Readable) readable = readable_new(job->model, job->cube, parts, NULL, error);
    g_autoptr(GError) failure = NULL;
    if (!readable || !job_start_loader(job, error))
        return false;
    if (keys_check_unique(job->loader, readable->parts, job->schema, job->key, &failure))
        return true;
    error_set(error, failure->code, "%s is archived, and cannot take the new key: %s", date_text(date).text,
              failure->message);
    return error_hint(error, "put `key` back, or add a column to it that tells the rows apart");
}

bool vetting_run(Job *job, GError **error)
{
    Changes changes = {0};
    if (!find_changes(job, &changes, error) || (changes.kind && !check_kind(job, error)))
        return false;
    const GPtrArray *parts = publisher_parts(job->publisher);
    if (!job->options->accept && !check_names(job, error))
        return false;
    for (guint i = 0; changes.columns && i < parts->len; i++)
        if (!check_types(job, parts->pdata[i], error))
            return false;
    g_autoptr(GArray) dates = parts_dates(parts);
    for (guint i = 0; changes.key && job->key->len && i < dates->len; i++)
        if (!check_archived_key(job, g_array_index(dates, Date, i), error))
            return false;
    /* Accepted last, so that nothing is recorded of a model that is refused. */
    return (!job->options->accept || check_names(job, error)) && forget_accepted(job, error);
}
