#include "init/from_files.h"

#include "init/column_types.h"
#include "init/families.h"
#include "init/file_sampling.h"
#include "init/structure.h"
#include "model/names.h"

enum {
    SAMPLE_BYTES = 64 << 20,
    GLANCE_BYTES = 64 << 10,
    LOOKUP_BYTES = 32 << 20,
    MOST_FAMILIES = 200,
};

static void take_stated(Notation *notation, const Notation *stated)
{
    *notation =
        (Notation){g_strdup(stated->date_format), g_strdup(stated->encoding), g_strdup(stated->sheet),
                   stated->decimal, .header = stated->header ? g_ptr_array_ref(stated->header) : NULL};
    for (guint i = 0; stated->blanks && i < stated->blanks->len; i++)
        notation_add_blank(notation, NULL, g_array_index(stated->blanks, BlankMarker, i).text);
}

/* Its columns, and a few rows. */
static Sample *glance_at(const Proposal *proposal, Family *family, GError **error)
{
    g_autoptr(Sample) sample = sample_new();
    g_auto(InitReport) untold = init_report_new();
    Proposal quiet = *proposal;
    quiet.report = &untold;
    take_stated(&family->notation, proposal->options->notation);
    return sample_family(&quiet, sample, family, &family->notation, GLANCE_BYTES, error)
               ? g_steal_pointer(&sample)
               : NULL;
}

static bool has_same_columns(const Sample *a, const Sample *b)
{
    for (guint i = 0; i < a->columns->len; i++)
        if (!sample_find(b, ((const SampleColumn *)a->columns->pdata[i])->header))
            return false;
    return a->columns->len == b->columns->len;
}

static void leave_out(const Proposal *proposal, const Family *family, const char *why)
{
    g_autofree char *pattern = family_pattern(family, false);
    proposal_doubts(proposal, "%s is left out: %s", pattern, why);
}

/* Moves the families with the first one's columns to the feeds, and leaves those that may be lookups. */
static bool choose_feeds(Proposal *proposal, GPtrArray *families, GError **error)
{
    g_autoptr(Sample) main = glance_at(proposal, families->pdata[0], error);
    if (!main)
        return false;
    const Family *first = families->pdata[0];
    g_ptr_array_add(proposal->feeds, g_ptr_array_steal_index(families, 0));
    for (guint i = 0; i < families->len;) {
        Family *family = families->pdata[i];
        g_autoptr(GError) failure = NULL;
        g_autoptr(Sample) other = glance_at(proposal, family, &failure);
        if (other && has_same_columns(main, other) && !family->dates == !first->dates) {
            g_ptr_array_add(proposal->feeds, g_ptr_array_steal_index(families, i));
        } else if (!other || family->paths->len > 1 || family->bytes > LOOKUP_BYTES) {
            leave_out(proposal, family, failure ? failure->message : "it has other columns");
            g_ptr_array_remove_index(families, i);
        } else {
            i++;
        }
    }
    return true;
}

static void make_names_distinct(GPtrArray *families)
{
    for (guint i = 0; i < families->len; i++) {
        Family *family = families->pdata[i];
        if (name_find(families, family->name) == family)
            continue;
        g_autofree char *taken = family->name;
        family->name = g_strdup_printf("%s_%u", taken, i + 1);
    }
}

/* The columns that daybook adds are named last, so that the data's own keep their names. */
static void rename_added(Sample *sample, SampleColumn *column, const char *name)
{
    if (!column)
        return;
    char *free_name = sample_free_name(sample, name);
    g_free(column->name);
    g_free(column->header);
    column->name = free_name;
    column->header = g_strdup(free_name);
}

static bool sample_feeds(Proposal *proposal, GError **error)
{
    const GPtrArray *feeds = proposal->feeds;
    const Family *first = feeds->pdata[0];
    Sample *sample = proposal->sample = sample_new();
    SampleColumn *named = first->dates ? sample_add_column(sample, "date of the file", FROM_FILE_NAME) : NULL;
    SampleColumn *feed = feeds->len > 1 ? sample_add_column(sample, "name of the feed", FROM_FEED) : NULL;
    take_stated(&proposal->notation, proposal->options->notation);
    for (guint i = 0; i < feeds->len; i++)
        if (!sample_family(proposal, sample, feeds->pdata[i], &proposal->notation, SAMPLE_BYTES / feeds->len,
                           error))
            return false;
    rename_added(sample, named, sample_find(sample, "as_of") ? "file_date" : "as_of");
    rename_added(sample, feed, "source");
    if (proposal->notation.header && !proposal->options->notation->header)
        proposal_doubts(proposal, "the files seem to have no header; name their columns with --header");
    g_autofree char *place = family_pattern(first, false);
    return type_columns(proposal, sample, &proposal->notation,
                        first->paths->len > 1 ? place : first->paths->pdata[0], error);
}

/* For each of the column's codes, the lookup's row that has it, from 1. NULL unless most have one. */
static guint *match_rows(const SampleColumn *ours, const SampleColumn *theirs)
{
    if (theirs->has_blank || column_count(theirs) != theirs->codes->len ||
        ours->type.kind != theirs->type.kind)
        return NULL;
    g_autofree guint *rows = g_new0(guint, ours->values->len);
    guint matched = 0;
    for (guint row = 0; row < theirs->codes->len; row++) {
        guint32 code = GPOINTER_TO_UINT(
            g_hash_table_lookup(ours->codes_by_text, theirs->values->pdata[column_at(theirs, row)]));
        rows[code] = code ? row + 1 : 0;
        matched += code != NO_VALUE;
    }
    return matched && matched * 2 >= column_count(ours) ? g_steal_pointer(&rows) : NULL;
}

static void take_column(Sample *sample, const Family *lookup, const SampleColumn *theirs, const guint *rows)
{
    g_autofree char *prefixed = g_strconcat(lookup->name, "_", theirs->name, NULL);
    SampleColumn *column =
        sample_add_column(sample, sample_find(sample, theirs->name) ? prefixed : theirs->name, FROM_LOOKUP);
    g_free(column->header);
    column->header = g_strdup(theirs->header);
    column->lookup = lookup;
    column->name_in_lookup = g_strdup(theirs->name);
    column->type = theirs->type;
    column->dates = theirs->dates ? g_array_new(false, true, sizeof(Date)) : NULL;
    for (guint row = 0; row < sample_rows(sample); row++) {
        guint their_row = rows[column_at(lookup->on, row)];
        guint32 their_code = their_row ? column_at(theirs, their_row - 1) : NO_VALUE;
        const char *text = theirs->values->pdata[their_code];
        guint32 code = g_array_index(column->codes, guint32, row) = column_code(column, text, strlen(text));
        column->has_blank |= code == NO_VALUE;
        if (theirs->dates && column->dates) {
            g_array_set_size(column->dates, column->values->len);
            g_array_index(column->dates, Date, code) = g_array_index(theirs->dates, Date, their_code);
        }
    }
}

/* A lookup is joined on a column of the same name, whose values it has once each. The model cannot rename
 * that one. */
static bool join(Proposal *proposal, Family *lookup, const Sample *table)
{
    for (guint i = 0; i < table->columns->len && table->columns->len > 1; i++) {
        const SampleColumn *theirs = table->columns->pdata[i],
                           *ours = sample_find(proposal->sample, theirs->header);
        g_autofree guint *rows = ours && g_str_equal(ours->name, theirs->name) && !column_is_renamed(theirs)
                                     ? match_rows(ours, theirs)
                                     : NULL;
        if (!rows)
            continue;
        lookup->on = ours;
        for (guint k = 0; k < table->columns->len; k++)
            if (k != i)
                take_column(proposal->sample, lookup, table->columns->pdata[k], rows);
        proposal_decided(proposal, "%s is a lookup, joined on %s", (const char *)lookup->paths->pdata[0],
                         ours->name);
        return true;
    }
    return false;
}

static char *why_unjoined(const Sample *sample, const Sample *table)
{
    for (guint i = 0; i < table->columns->len; i++) {
        const SampleColumn *theirs = table->columns->pdata[i];
        if (column_is_renamed(theirs) && sample_find(sample, theirs->header))
            return g_strdup_printf("to be a lookup, its column %s must be named %s",
                                   quoted(theirs->header).text, theirs->name);
    }
    return g_strdup("it has other columns, and none to join it on");
}

/* One lookup may bring the key of another. */
static void join_lookups(Proposal *proposal, GPtrArray *families)
{
    g_autoptr(GPtrArray) tables = g_ptr_array_new_with_free_func((GDestroyNotify)sample_free);
    for (guint i = 0; i < families->len;) {
        Family *family = families->pdata[i];
        g_autoptr(GError) failure = NULL;
        g_autoptr(Sample) table = sample_new();
        if (sample_family(proposal, table, family, &family->notation, 8 * (int64_t)LOOKUP_BYTES, &failure) &&
            type_columns(proposal, table, &family->notation, family->paths->pdata[0], &failure)) {
            g_ptr_array_add(tables, g_steal_pointer(&table));
            i++;
        } else {
            leave_out(proposal, family, failure->message);
            g_ptr_array_remove_index(families, i);
        }
    }
    for (guint i = 0; i < families->len;) {
        if (!join(proposal, families->pdata[i], tables->pdata[i])) {
            i++;
            continue;
        }
        g_ptr_array_add(proposal->lookups, g_ptr_array_steal_index(families, i));
        g_ptr_array_remove_index(tables, i);
        i = 0;
    }
    for (guint i = 0; i < families->len; i++) {
        g_autofree char *why = why_unjoined(proposal->sample, tables->pdata[i]);
        leave_out(proposal, families->pdata[i], why);
    }
}

static void tell_feeds(const Proposal *proposal)
{
    for (guint i = 0; i < proposal->feeds->len; i++) {
        const Family *family = proposal->feeds->pdata[i];
        g_autofree char *pattern = family_pattern(family, proposal->date->origin == FROM_FILE_NAME);
        proposal_decided(proposal, "the feed %s reads %s (%u %s)", family->name, pattern, family->paths->len,
                         family->paths->len == 1 ? "file" : "files");
    }
}

bool propose_from_files(Proposal *proposal, GError **error)
{
    g_autoptr(GPtrArray) families = families_find(proposal->options, error);
    if (!families)
        return false;
    if (families->len > MOST_FAMILIES) {
        error_set(error, DAYBOOK_ERROR_LIMIT, "the files have more than %d kinds of name", MOST_FAMILIES);
        return error_hint(error, "give `init` a few of them, and then widen the feed's `files` in the model");
    }
    make_names_distinct(families);
    if (!choose_feeds(proposal, families, error) || !sample_feeds(proposal, error))
        return false;
    join_lookups(proposal, families);
    proposal->name =
        g_strdup(proposal->feeds->len > 1 ? "book" : ((const Family *)proposal->feeds->pdata[0])->name);
    if (!choose_date(proposal, error) || !settle_structure(proposal, error))
        return false;
    tell_feeds(proposal);
    return true;
}
