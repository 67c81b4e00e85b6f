#include "pivot/arrange.h"

static Value tested_value(G_GNUC_UNUSED const Condition *leaf, void *value)
{
    return *(Value *)value;
}

/* Entries come in the members' own order. Returns how many stay. */
static size_t apply_keep(const Keep *keep, Ranking *ranking, const Table *table, SortEntry *entries, size_t n)
{
    if (!keep->test) {
        ranking_sort(ranking, table, entries, n, keep->descending);
        return MIN(n, keep->count);
    }
    size_t kept = 0;
    for (size_t i = 0; i < n; i++) {
        Value value = ranking_value(ranking, table_row(table, entries[i].item));
        if (condition_holds(keep->test, tested_value, &value))
            entries[kept++] = entries[i];
    }
    return kept;
}

/* What has no value stays last in either direction. */
static void sort_by_label(const Siblings *siblings, SortEntry *entries, size_t n, bool descending)
{
    const Table *table = siblings->table;
    for (size_t i = 0; i < n; i++) {
        bool is_reversed =
            descending && table_row(table, entries[i].item)[siblings->depth - 1].state == VALUE_SET;
        entries[i].key =
            is_reversed ? UINT32_MAX - entries[i].item : (uint64_t)UINT32_MAX + entries[i].item + 1;
    }
    entries_sort(entries, n);
}

size_t arrange(const Shelf *shelf, const Siblings *siblings, SortEntry *entries, size_t n, bool *wants_others)
{
    const Table *table = siblings->table;
    bool is_ranked = false;
    for (guint i = 0; i < shelf->keeps->len; i++) {
        const Keep *keep = &g_array_index(shelf->keeps, Keep, i);
        if (!siblings->rankings->pdata[i])
            continue;
        if (is_ranked)
            sort_by_label(siblings, entries, n, false);
        n = apply_keep(keep, siblings->rankings->pdata[i], table, entries, n);
        is_ranked = !keep->test;
        *wants_others |= keep->has_others;
    }
    Ranking *ranking = siblings->rankings->pdata[shelf->keeps->len];
    bool reverses_labels = shelf->descending && !ranking;
    if (shelf->is_sorted && (is_ranked || reverses_labels))
        sort_by_label(siblings, entries, n, reverses_labels);
    if (ranking)
        ranking_sort(ranking, table, entries, n, shelf->descending);
    return n;
}
