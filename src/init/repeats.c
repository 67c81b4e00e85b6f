#include "init/repeats.h"

#include "init/families.h"
#include "init/name_hints.h"
#include "mart/feed/cell.h"
#include "mart/feed/input.h"
#include "model/names.h"

#include <math.h>

enum {
    TELLING_ROWS = 10,
    MOST_PERIODS = 400,
};

static guint32 file_at(const Sample *sample, guint row)
{
    return g_array_index(sample->files, guint32, row);
}

static guint64 hash_row(const Sample *sample, guint row)
{
    guint64 hash = 0;
    for (guint i = 0; i < sample->columns->len; i++) {
        const SampleColumn *column = sample->columns->pdata[i];
        if (column->origin != FROM_FEED)
            hash = ((hash ^ hash >> 29) + column_at(column, row) + 1) * 0x9E3779B97F4A7C15;
    }
    return hash;
}

static bool refuse_copy(const Proposal *proposal, guint32 copy, guint32 original, GError **error)
{
    g_autofree char *one = family_pattern(proposal->feeds->pdata[copy - 1], false);
    g_autofree char *other = family_pattern(proposal->feeds->pdata[original - 1], false);
    error_set(error, DAYBOOK_ERROR_INPUT, "%s repeats the rows of %s", one, other);
    return error_hint(error, "remove the copy, or name only the files to load");
}

bool check_no_copies(const Proposal *proposal, GError **error)
{
    const Sample *sample = proposal->sample;
    const SampleColumn *feed = sample_column_from(sample, FROM_FEED);
    if (!feed || column_count(feed) != proposal->feeds->len)
        return true;
    g_autoptr(GHashTable) feed_by_row = g_hash_table_new(NULL, NULL);
    for (guint row = 0, rows = 0, repeated = 0, original = 0; row < sample_rows(sample); row++) {
        void *hash = GSIZE_TO_POINTER(hash_row(sample, row));
        guint32 own = column_at(feed, row), other = GPOINTER_TO_UINT(g_hash_table_lookup(feed_by_row, hash));
        if (!other)
            g_hash_table_insert(feed_by_row, hash, GUINT_TO_POINTER(own));
        if (other && other != own) {
            repeated++;
            original = other;
        }
        rows++;
        if (row + 1 < sample_rows(sample) && file_at(sample, row + 1) == file_at(sample, row))
            continue;
        if (repeated >= TELLING_ROWS && 2 * repeated > rows)
            return refuse_copy(proposal, own, original, error);
        rows = repeated = 0;
    }
    return true;
}

static double number_at(const Proposal *proposal, const SampleColumn *column, guint row)
{
    CellRule rule = {.type = {.kind = TYPE_FLOAT},
                     .convention = proposal->notation.decimal == ',' ? CONVENTION_COMMA : CONVENTION_POINT};
    const char *text = column->values->pdata[column_at(column, row)];
    Value value;
    return !cell_read(&rule, text, strlen(text), &value, &(Evidence){0}) && value.state == VALUE_SET
               ? value_to_real(rule.type, &value)
               : 0;
}

/* Of the first file that was read. Sums that cancel, as a ledger's do, prove nothing. */
static bool ends_in_sum(const Proposal *proposal, const SampleColumn *column, guint last)
{
    double sum = 0, most = 0, total = number_at(proposal, column, last);
    guint n_addends = 0;
    for (guint row = 0; row < last && total != 0; row++) {
        double number = number_at(proposal, column, row);
        sum += number;
        most = MAX(most, fabs(number));
        n_addends += number != 0;
    }
    return n_addends >= TELLING_ROWS && fabs(total) > most && fabs(sum - total) < 0.005 + fabs(total) * 1e-10;
}

bool check_no_hidden_totals(const Proposal *proposal, GError **error)
{
    const Sample *sample = proposal->sample;
    guint last = 0;
    while (last + 1 < sample_rows(sample) && file_at(sample, last + 1) == file_at(sample, 0))
        last++;
    for (guint i = 0; i < sample->columns->len && proposal->feeds->len; i++) {
        const SampleColumn *column = sample->columns->pdata[i];
        if (column->origin != FROM_ROWS || !type_is_numeric(column->type) ||
            !ends_in_sum(proposal, column, last))
            continue;
        error_set(error, DAYBOOK_ERROR_INPUT, "the last row's %s, %s, is the sum of the rows above it",
                  column->name, quoted(column->values->pdata[column_at(column, last)]).text);
        return error_hint(error,
                          "have the export leave that line out, or write only Total and the sums in it");
    }
    return true;
}

/* Whether most rows repeat the column's value of a row in another period, with the same date. Within one
 * period a contract comes once. */
static bool repeats_by(const Proposal *proposal, const SampleColumn *column, const GArray *periods)
{
    guint n_rows = sample_rows(proposal->sample), repeated = 0, strays = 0;
    g_autofree guint *latest = g_new0(guint, column->values->len); /* by code: its row, from 1 */
    for (guint row = 0; row < n_rows; row++) {
        guint *earlier = &latest[column_at(column, row)];
        if (*earlier) {
            bool is_repeat =
                column_at(proposal->date, *earlier - 1) == column_at(proposal->date, row) &&
                g_array_index(periods, guint32, *earlier - 1) != g_array_index(periods, guint32, row);
            repeated += is_repeat;
            strays += !is_repeat;
        }
        *earlier = row + 1;
    }
    return repeated >= TELLING_ROWS && 3 * repeated > n_rows && 10 * strays < repeated;
}

static bool is_period(const SampleColumn *column)
{
    return column_count(column) > 1 && column_count(column) <= MOST_PERIODS && column->origin == FROM_ROWS &&
           (name_hints(column->name, HINT_CALENDAR) || input_is_month(column->values->pdata[1]));
}

bool check_no_repeated_book(const Proposal *proposal, GError **error)
{
    const Sample *sample = proposal->sample;
    for (guint i = 0; i < sample->columns->len && column_count(proposal->date) > 1; i++) {
        const SampleColumn *column = sample->columns->pdata[i];
        if (column->origin != FROM_ROWS || column->has_blank ||
            (column->type.kind != TYPE_TEXT && column->type.kind != TYPE_INTEGER))
            continue;
        const char *period = repeats_by(proposal, column, sample->files) ? "file" : NULL;
        for (guint k = 0; k < sample->columns->len && !period; k++) {
            const SampleColumn *other = sample->columns->pdata[k];
            period = is_period(other) && repeats_by(proposal, column, other->codes) ? other->name : NULL;
        }
        if (!period)
            continue;
        error_set(error, DAYBOOK_ERROR_INPUT,
                  "each %s repeats the same %s, as snapshots do, but no date tells them apart", period,
                  column->name);
        return error_hint(
            error, proposal->feeds->len
                       ? "keep one date in each file, named like loans-2026-12-30.csv or loans-2026-12.csv, "
                         "or give --kind events"
                       : "give --sql a query that selects each snapshot's date, or give --kind events");
    }
    return true;
}
