#include "pivot/ranking.h"

#include "pivot/periods.h"

#include <stdlib.h>
#include <string.h>

bool walker_seek(Walker *walker, const Value *path)
{
    const Table *table = walker->result->tables->pdata[0];
    /* Where a ranking also gave the members, the path is simply its next row. */
    if (walker->row + 1 < table->n_rows && path == table_row(table, walker->row + 1) &&
        walker->depth + walker->result->n_measures == table->columns->len)
        walker->row++;
    for (; walker->row < table->n_rows; walker->row++) {
        const Value *row = table_row(table, walker->row);
        int order = row == path ? 0 : path_compare(walker->fields, row, path, walker->depth);
        if (order >= 0)
            return order == 0;
    }
    return false;
}

/* `depths` are those of the cells to fetch. On the other side, the others count as one more than their path.
 */
static bool fetch(Walker *walker, Inquiry *inquiry, Side side, const Criterion *criterion,
                  const size_t depths[N_SIDES], json_t *question, GError **error)
{
    const GPtrArray *own = inquiry->layout->sides[side].fields,
                    *across = inquiry->layout->sides[!side].fields;
    question_by_first(question, own, depths[side]);
    question_measure(question, criterion->figure.measure);
    if (criterion->figure.then && criterion->figure.then != criterion->figure.measure)
        question_measure(question, criterion->figure.then);
    if (criterion->figure.has_units)
        question_units(question);
    question_where_path(question, across, criterion->at, MIN(depths[!side], criterion->at_depth));
    if (depths[!side] > criterion->at_depth)
        question_where(question, across->pdata[criterion->at_depth],
                       json_pack("{sO}", "not", criterion->except));
    *walker = (Walker){inquiry_ask(inquiry, question, error), own, depths[side], 0};
    return walker->result != NULL;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ranking, ranking_free)

Ranking *ranking_new(Inquiry *inquiry, Side side, const Criterion *criterion, const Outline *outline,
                     const GArray *parents, GError **error)
{
    const Layout *layout = inquiry->layout;
    g_autoptr(Ranking) ranking = g_new(Ranking, 1);
    *ranking = (Ranking){layout, side, criterion, .figure = &criterion->figure};
    size_t depths[N_SIDES];
    depths[side] = outline_member(outline, g_array_index(parents, uint32_t, 0))->depth + 1;
    depths[!side] = criterion->at_depth + (criterion->except != NULL);
    json_auto_t *own = question_new(layout);
    outline_narrow(outline, layout->sides[side].fields, parents, own);
    if (!fetch(&ranking->own, inquiry, side, criterion, depths, own, error))
        return NULL;
    if (!figure_is_share(ranking->figure))
        return g_steal_pointer(&ranking);

    figure_base_depths(ranking->figure, layout->sides[SIDE_ROWS].fields->len > 0, depths);
    json_auto_t *base = question_new(layout);
    if (depths[side])
        outline_narrow(outline, layout->sides[side].fields, parents, base);
    return fetch(&ranking->base, inquiry, side, criterion, depths, base, error) ? g_steal_pointer(&ranking)
                                                                                : NULL;
}

void ranking_free(Ranking *ranking)
{
    g_clear_pointer(&ranking->own.result, result_free);
    g_clear_pointer(&ranking->base.result, result_free);
    g_free(ranking);
}

/* The last measure is the one at the other date, if there is one. */
static Amount walker_measure(const Walker *walker, const Figure *figure, bool is_last)
{
    const Value *values = table_row(walker->result->tables->pdata[0], walker->row) + walker->depth;
    size_t count = walker->result->n_measures / (figure->has_units ? 2 : 1), index = is_last ? count - 1 : 0;
    return (Amount){values[index], figure->has_units ? values[count + index] : VALUE_NONE};
}

Value ranking_value(Ranking *ranking, const Value *path)
{
    if (!walker_seek(&ranking->own, path))
        return VALUE_NONE;
    PathSoFar paths[N_SIDES];
    paths[ranking->side] = (PathSoFar){path, ranking->own.depth};
    paths[!ranking->side] = (PathSoFar){ranking->criterion->at, ranking->criterion->at_depth};
    if (ranking->figure->then && period_is_cut_short(ranking->layout, ranking->figure, paths))
        return (Value){.state = VALUE_UNLOADED};
    const Figure *figure = ranking->figure;
    Amount other = walker_measure(&ranking->own, figure, true);
    if (ranking->base.result)
        other =
            walker_seek(&ranking->base, path) ? walker_measure(&ranking->base, figure, false) : AMOUNT_NONE;
    return figure_value(figure, walker_measure(&ranking->own, figure, false), other);
}

static int64_t bits_of(double real)
{
    int64_t bits;
    memcpy(&bits, &real, sizeof bits);
    return bits < 0 ? -(bits & INT64_MAX) : bits;
}

/* Rises with the value. Amounts past 2^62 are told apart only as far as a double can. */
static int64_t rank_of(Type type, const Value *value)
{
    const int64_t exact = INT64_C(1) << 62;
    if (type.kind == TYPE_FLOAT)
        return bits_of(value->real);
    if (value->number > -exact && value->number < exact)
        return (int64_t)value->number;
    int64_t edge = value->number < 0 ? -exact : exact;
    return edge + (bits_of((double)value->number) - bits_of((double)edge));
}

static void keys_then_items(G_GNUC_UNUSED void *data, size_t level, SortEntry *entries, size_t n)
{
    for (size_t i = 0; level > 0 && i < n; i++)
        entries[i].key = entries[i].item;
}

void entries_sort(SortEntry *entries, size_t n)
{
    sort_entries(entries, n, 2, keys_then_items, NULL);
}

static int compare_texts(const void *a, const void *b)
{
    return value_compare((Type){.kind = TYPE_TEXT}, &VALUE_TEXT(*(const char *const *)a),
                         &VALUE_TEXT(*(const char *const *)b));
}

/* Gives each value that is set its place among them. */
static void number_texts(Value *values, size_t n)
{
    g_autofree const char **texts = g_new(const char *, n + 1);
    size_t n_texts = 0;
    for (size_t i = 0; i < n; i++)
        if (values[i].state == VALUE_SET)
            texts[n_texts++] = values[i].text;
    qsort(texts, n_texts, sizeof *texts, compare_texts);
    for (size_t i = 0; i < n; i++)
        if (values[i].state == VALUE_SET)
            values[i].number =
                (const char **)bsearch(&values[i].text, texts, n_texts, sizeof *texts, compare_texts) - texts;
}

void ranking_sort(Ranking *ranking, const Table *members, SortEntry *entries, size_t n, bool descending)
{
    Type type = ranking->figure->type;
    g_autofree Value *numbered = type.kind == TYPE_TEXT ? g_new(Value, n + 1) : NULL;
    for (size_t i = 0; numbered && i < n; i++)
        numbered[i] = ranking_value(ranking, table_row(members, entries[i].item));
    if (numbered)
        number_texts(numbered, n);
    for (size_t i = 0; i < n; i++) {
        Value value = numbered ? numbered[i] : ranking_value(ranking, table_row(members, entries[i].item));
        int64_t rank = value.state == VALUE_SET ? rank_of(type, &value) : 0;
        entries[i].key = value.state == VALUE_SET
                             ? (uint64_t)(descending ? -rank : rank) + (uint64_t)INT64_MAX
                             : UINT64_MAX - VALUE_MIXED + value.state;
    }
    entries_sort(entries, n);
}
