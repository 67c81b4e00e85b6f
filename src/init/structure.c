#include "init/structure.h"

#include "init/families.h"
#include "init/name_hints.h"
#include "init/repeats.h"
#include "model/names.h"

enum {
    KEYS_TRIED = 6,
    MOST_OF_PARTNER = 5000, /* values of a column that completes a key, such as a branch */
    TELLING_ROWS = 20,
};

static int rank_as_key(const SampleColumn *column)
{
    const char *name = column->name;
    if (column->has_blank || column->origin != FROM_ROWS ||
        name_hints(name, HINT_MONEY) > name_hints(name, HINT_ID) ||
        (column->type.kind != TYPE_TEXT && column->type.kind != TYPE_INTEGER) || name_hints(name, HINT_RATE))
        return 0;
    if (name_hints(name, HINT_PARTY))
        return 1;
    bool is_id = name_hints(name, HINT_ID);
    return name_hints(name, HINT_CONTRACT) && (is_id || !strchr(name, '_')) ? 5
           : is_id                                                          ? 4
           : column->type.kind == TYPE_TEXT                                 ? 3
                                                                            : 2;
}

static int compare_as_keys(const void *a, const void *b)
{
    const SampleColumn *left = *(SampleColumn *const *)a, *right = *(SampleColumn *const *)b;
    int order = rank_as_key(right) - rank_as_key(left);
    return order ? order
                 : (column_count(left) < column_count(right)) - (column_count(left) > column_count(right));
}

static bool is_unique_with(const Sample *sample, const SampleColumn *date, const GPtrArray *key)
{
    g_autoptr(GPtrArray) columns = g_ptr_array_copy((GPtrArray *)key, NULL, NULL);
    if (date)
        g_ptr_array_add(columns, (void *)date);
    return sample_is_unique(sample, columns);
}

static bool complete_key(const Sample *sample, const SampleColumn *date, GPtrArray *key)
{
    const SampleColumn *main = key->pdata[0];
    SampleColumn *best = NULL;
    for (guint i = 0; i < sample->columns->len; i++) {
        SampleColumn *partner = sample->columns->pdata[i];
        guint count = column_count(partner);
        if (partner == main || (partner->origin != FROM_FEED && rank_as_key(partner) < 3) || count < 2 ||
            count > MIN(MOST_OF_PARTNER, column_count(main)) || (best && count >= column_count(best)))
            continue;
        g_ptr_array_add(key, partner);
        best = is_unique_with(sample, date, key) ? partner : best;
        g_ptr_array_remove(key, partner);
    }
    if (best)
        g_ptr_array_insert(key, 0, best);
    return best != NULL;
}

/* What tells one date's rows apart, in one column or two; empty if nothing does. */
static GPtrArray *find_key(const Sample *sample, const SampleColumn *date)
{
    GPtrArray *key = g_ptr_array_new();
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    for (guint i = 0; i < sample->columns->len; i++) {
        SampleColumn *column = sample->columns->pdata[i];
        if (column->is_primary && column != date)
            g_ptr_array_add(key, column);
        if (rank_as_key(column))
            g_ptr_array_add(candidates, column);
    }
    if (key->len && date->is_primary)
        return key;
    g_ptr_array_sort(candidates, compare_as_keys);
    for (guint i = 0; i < MIN(candidates->len, KEYS_TRIED); i++) {
        g_ptr_array_set_size(key, 0);
        g_ptr_array_add(key, candidates->pdata[i]);
        /* A table's own row number is unique too, but follows nothing from date to date. */
        if (column_count(date) > 1 && i + 1 < candidates->len &&
            column_count(candidates->pdata[i]) == sample_rows(sample) &&
            !name_hints(((SampleColumn *)candidates->pdata[i])->name, HINT_CONTRACT))
            continue;
        if (is_unique_with(sample, date, key) || complete_key(sample, date, key))
            return key;
    }
    g_ptr_array_set_size(key, 0);
    return key;
}

static Date date_in_row(const SampleColumn *date, guint row)
{
    return g_array_index(date->dates, Date, column_at(date, row));
}

static int compare_rows(const void *a, const void *b, void *date)
{
    Date left = date_in_row(date, *(const guint *)a), right = date_in_row(date, *(const guint *)b);
    return date_compare(&left, &right);
}

/* The share of the keys of each date that the date before it has too. */
static double recurrence(const Sample *sample, const SampleColumn *date, const GPtrArray *key)
{
    if (key->len == 0)
        return 0;
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(guint));
    for (guint row = 0; row < sample_rows(sample); row++)
        g_array_append_val(rows, row);
    g_array_sort_with_data(rows, compare_rows, (void *)date);
    const SampleColumn *main = key->pdata[key->len - 1];
    g_autofree guint *last_seen = g_new0(guint, main->values->len);
    guint turn = 1, compared = 0, repeated = 0;
    for (guint i = 0; i < rows->len; i++) {
        guint row = g_array_index(rows, guint, i);
        turn += i && date_in_row(date, row) != date_in_row(date, g_array_index(rows, guint, i - 1));
        guint *seen = &last_seen[column_at(main, row)];
        if (*seen == turn)
            continue;
        compared += turn > 1;
        repeated += *seen && *seen == turn - 1;
        *seen = turn;
    }
    return compared ? (double)repeated / compared : 0;
}

static bool any_amount(const Sample *sample, NameHint hint)
{
    for (guint i = 0; i < sample->columns->len; i++) {
        const SampleColumn *column = sample->columns->pdata[i];
        if (type_is_numeric(column->type) && column->origin == FROM_ROWS && name_hints(column->name, hint))
            return true;
    }
    return false;
}

/* What the rows look like, if one column is their date. */
typedef struct {
    bool recurs, is_fixed_in_files, has_key;
    bool has_states, has_only_flows;
} Likeness;

static bool is_fixed_in_files(const Sample *sample, const SampleColumn *date)
{
    for (guint row = 1; row < sample_rows(sample); row++)
        if (g_array_index(sample->files, guint32, row) == g_array_index(sample->files, guint32, row - 1) &&
            date_in_row(date, row) != date_in_row(date, row - 1))
            return false;
    return true;
}

static Likeness likeness_of(const Sample *sample, const SampleColumn *date, const GPtrArray *key)
{
    bool has_states = any_amount(sample, HINT_STATE);
    return (Likeness){recurrence(sample, date, key) >= 0.5 * sample->share, is_fixed_in_files(sample, date),
                      key->len > 0, has_states, !has_states && any_amount(sample, HINT_FLOW)};
}

static int score_as_date(const Sample *sample, const SampleColumn *date)
{
    const char *name = date->of ? date->of->name : date->name;
    g_autoptr(GPtrArray) key = find_key(sample, date);
    Likeness like = likeness_of(sample, date, key);
    int score = like.recurs && !like.has_only_flows ? 8 : 0;
    if (date->origin == FROM_FILE_NAME)
        return score + 3 + like.has_key;
    score += name_hints(name, HINT_OTHER_DATE)   ? -4
             : name_hints(name, HINT_AS_OF)      ? 7
             : name_hints(name, HINT_EVENT_DATE) ? 6
                                                 : 5;
    score += 3 * like.is_fixed_in_files + 5 * date->is_primary - (date->origin == FROM_TIMESTAMP);
    return score - (like.has_states && !like.recurs && !like.is_fixed_in_files ? 4 : 0);
}

static void add_days_of(Sample *sample, const SampleColumn *time)
{
    g_autofree char *name = g_strconcat(time->name, "_day", NULL);
    SampleColumn *day = sample_add_column(sample, sample_find(sample, "day") ? name : "day", FROM_TIMESTAMP);
    day->of = time;
    day->type.kind = TYPE_DATE;
    day->dates = g_array_new(false, true, sizeof(Date));
    for (guint row = 0; row < sample_rows(sample); row++) {
        DateText text = date_text(date_in_row(time, row));
        guint32 code = g_array_index(day->codes, guint32, row) =
            column_code(day, text.text, strlen(text.text));
        g_array_set_size(day->dates, day->values->len);
        g_array_index(day->dates, Date, code) = date_in_row(time, row);
    }
}

static bool is_stated_date(const Proposal *proposal, const SampleColumn *column)
{
    const SampleColumn *stated = sample_find(proposal->sample, proposal->options->date);
    return stated && (stated == column || stated == column->of);
}

static bool refuse_undated(const Proposal *proposal, GError **error)
{
    if (proposal->options->date) {
        error_set(error, DAYBOOK_ERROR_USAGE, "--date: %s is not a column with a date in every row",
                  quoted(proposal->options->date).text);
        return error_hint(error, "if its dates have an unusual form, state it with --date-format");
    }
    error_set(error, DAYBOOK_ERROR_INPUT, "no column has a date in every row%s",
              proposal->feeds->len ? ", nor do the files' names" : "");
    return error_hint(
        error, proposal->feeds->len
                   ? "name each file like loans-2026-12-30.csv, or state an unusual form with --date-format"
                   : "give --sql a query that selects one");
}

/* A month's file of events has their own dates, nearly all in that month. */
static bool has_days_of_month(const Sample *sample, const SampleColumn *month)
{
    for (guint i = 0; i < sample->columns->len; i++) {
        const SampleColumn *column = sample->columns->pdata[i];
        if (column == month || column->type.kind != TYPE_DATE || column->has_blank)
            continue;
        guint inside = 0;
        for (guint row = 0; row < sample_rows(sample); row++) {
            Date before_end = date_in_row(month, row) - date_in_row(column, row);
            inside += before_end >= 0 && before_end <= 30;
        }
        if (inside >= 0.9 * sample_rows(sample))
            return true;
    }
    return false;
}

bool choose_date(Proposal *proposal, GError **error)
{
    Sample *sample = proposal->sample;
    for (guint i = sample->columns->len; i-- > 0;) {
        const SampleColumn *column = sample->columns->pdata[i];
        if (column->type.kind == TYPE_TIMESTAMP && !column->has_blank && column->origin == FROM_ROWS)
            add_days_of(sample, column);
    }
    proposal->date = NULL;
    int best = G_MININT;
    for (guint i = 0; i < sample->columns->len; i++) {
        const SampleColumn *column = sample->columns->pdata[i];
        if (column->type.kind != TYPE_DATE || column->has_blank ||
            (proposal->options->date && !is_stated_date(proposal, column)))
            continue;
        if (column->origin == FROM_FILE_NAME && family_is_monthly(proposal->feeds->pdata[0]) &&
            !proposal->options->date && has_days_of_month(sample, column))
            continue;
        int score = score_as_date(sample, column);
        if (score > best) {
            best = score;
            proposal->date = column;
        }
    }
    return proposal->date || refuse_undated(proposal, error);
}

static void drop_other_dates(Proposal *proposal)
{
    GPtrArray *columns = proposal->sample->columns;
    for (guint i = columns->len; i-- > 0;) {
        const SampleColumn *column = columns->pdata[i];
        if (column != proposal->date &&
            (column->origin == FROM_FILE_NAME || column->origin == FROM_TIMESTAMP))
            g_ptr_array_remove_index(columns, i);
    }
}

static bool take_stated_key(Proposal *proposal, GError **error)
{
    for (char *const *name = proposal->options->key; name && *name; name++) {
        SampleColumn *column = sample_find(proposal->sample, *name);
        if (!column) {
            name_unknown_among(error, "column", *name, proposal->sample->columns);
            return false;
        }
        if (column != proposal->date)
            g_ptr_array_add(proposal->key, column);
    }
    return !proposal->key->len || is_unique_with(proposal->sample, proposal->date, proposal->key) ||
           error_set(error, DAYBOOK_ERROR_INPUT, "--key: two rows of one date have the same key");
}

/* An event has a key only if it has a number of its own. */
static void find_event_key(Proposal *proposal)
{
    const Sample *sample = proposal->sample;
    for (guint i = 0; i < sample->columns->len && proposal->key->len == 0; i++) {
        SampleColumn *column = sample->columns->pdata[i];
        bool is_own = column->is_primary || (rank_as_key(column) == 4 && sample_rows(sample) >= TELLING_ROWS);
        if (is_own && column != proposal->date && column_count(column) == sample_rows(sample))
            g_ptr_array_add(proposal->key, column);
    }
}

static void tell_date(const Proposal *proposal)
{
    const SampleColumn *date = proposal->date;
    if (date->origin == FROM_FILE_NAME)
        proposal_decided(proposal, "the date, %s, comes from the files' names", date->name);
    else if (date->of)
        proposal_decided(proposal, "the date, %s, is the day of %s", date->name, date->of->name);
    else
        proposal_decided(proposal, "the date is %s", date->name);
    if (!proposal->options->date && date->origin != FROM_FILE_NAME &&
        name_hints(date->of ? date->of->name : date->name, HINT_OTHER_DATE))
        proposal_doubts(proposal,
                        "%s may not be the date of the export; name the files by their dates, or give --date",
                        date->name);
}

static void tell_kind(const Proposal *proposal, Likeness like)
{
    g_autofree char *key = columns_listed(proposal->key, " and ");
    bool is_snapshots = proposal->kind == CUBE_SNAPSHOTS;
    if (is_snapshots)
        proposal_decided(
            proposal,
            "the rows are snapshots, one for each %s on each date, so amounts are never added over time",
            key);
    else
        proposal_decided(proposal, "the rows are events, which add up over time%s%s",
                         *key ? "; the key is " : "", key);
    if (proposal->options->kind)
        return;
    if (is_snapshots && !(like.recurs && like.has_states))
        proposal_doubts(proposal, "%s; if amounts should add up over time, give --kind events",
                        like.recurs ? "the same keys come on each date, but no column looks like a balance"
                                    : "no key was seen on two dates");
    else if (!is_snapshots && (like.recurs || like.has_states))
        proposal_doubts(proposal, "%s; if each date repeats the whole book, give --kind snapshots%s",
                        like.recurs ? "the same keys come on each date" : "a column looks like a balance",
                        like.has_key ? "" : " and --key");
}

/* One export of a book has dates, such as when each contract began, but they are not its own. */
static bool check_date_is_own(const Proposal *proposal, Likeness like, bool is_snapshots, GError **error)
{
    const SampleColumn *date = proposal->date;
    bool is_book = is_snapshots || (!proposal->options->kind && like.has_states && like.has_key);
    if (!is_book || proposal->options->date || like.recurs || like.is_fixed_in_files ||
        proposal->sample->share < 1 || !proposal->feeds->len || !name_hints(date->name, HINT_OTHER_DATE))
        return true;
    error_set(error, DAYBOOK_ERROR_INPUT,
              "the rows are like a snapshot, but %s is not its date, and the files' names have none",
              date->name);
    return error_hint(error,
                      "name each file like loans-2026-12-30.csv or loans-2026-12.csv, or give --kind events");
}

bool settle_structure(Proposal *proposal, GError **error)
{
    const char *stated = proposal->options->kind;
    drop_other_dates(proposal);
    if (!take_stated_key(proposal, error))
        return false;
    g_autoptr(GPtrArray) key =
        proposal->key->len ? g_ptr_array_ref(proposal->key) : find_key(proposal->sample, proposal->date);
    Likeness like = likeness_of(proposal->sample, proposal->date, key);
    bool is_undecided = column_count(proposal->date) == 1 || proposal->sample->share < 1;
    bool is_snapshots =
        stated ? g_str_equal(stated, "snapshots")
               : like.has_key && !like.has_only_flows &&
                     (like.recurs || (is_undecided && (like.has_states || like.is_fixed_in_files)));
    if (!check_no_copies(proposal, error) || !check_no_hidden_totals(proposal, error) ||
        (!stated && !is_snapshots && !check_no_repeated_book(proposal, error)) ||
        !check_date_is_own(proposal, like, is_snapshots, error))
        return false;
    /* A repeated key must not turn a book's balances into amounts that add up. */
    bool is_broken_book = !stated && !like.has_key && like.has_states && like.is_fixed_in_files;
    if ((is_snapshots && !like.has_key) || is_broken_book) {
        error_set(
            error, DAYBOOK_ERROR_INPUT,
            "the rows are like snapshots, but no column or pair of columns tells one date's rows apart");
        return error_hint(error, "name the columns with --key, remove repeated rows, or give --kind events");
    }
    proposal->kind = is_snapshots ? CUBE_SNAPSHOTS : CUBE_EVENTS;
    if (is_snapshots && key != proposal->key)
        g_ptr_array_extend(proposal->key, key, NULL, NULL);
    else if (!is_snapshots)
        find_event_key(proposal);
    for (guint i = 0; i < proposal->key->len; i++)
        if (((SampleColumn *)proposal->key->pdata[i])->type.kind == TYPE_INTEGER)
            ((SampleColumn *)proposal->key->pdata[i])->type.kind = TYPE_TEXT;
    tell_date(proposal);
    tell_kind(proposal, like);
    return true;
}
