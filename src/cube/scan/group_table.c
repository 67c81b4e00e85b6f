#include "cube/scan/group_table.h"

#include "base/memory.h"

#define DIRECT_BYTES (256 << 20)
/* Numbers give way to places once a thread has met one in this many of all possible keys. */
#define DENSE_SHARE 24

void groups_clear(Groups *groups)
{
    g_free(groups->keys);
    g_free(groups->words);
    charge_clear(&groups->charge);
    *groups = (Groups){0};
}

static size_t group_bytes(const GroupTable *table)
{
    return table->tallies->words * sizeof(uint64_t);
}

static bool places_fit(const GroupTable *table)
{
    return table->axes->size <= DIRECT_BYTES / group_bytes(table);
}

/* Empties the table, whose groups have been taken, and has it number its keys. */
static void start_numbering(GroupTable *table)
{
    g_clear_pointer(&table->numbers, key_table_free);
    g_clear_pointer(&table->words, g_free);
    charge_clear(&table->charge);
    table->room = 0;
    table->numbers = key_table_new(table->axes->width, 0);
}

void group_table_init(GroupTable *table, const Axes *axes, const Tallies *tallies, size_t rows)
{
    *table = (GroupTable){.axes = axes,
                          .tallies = tallies,
                          .keys = g_new(uint32_t, axes->width * BLOCK_ROOM),
                          .charge.budget = tallies->cube->budget};
    /* A drain visits every possible key, which must not cost more than the rows did. */
    if (axes->size <= 256 + 2 * MIN(rows, 32768) + rows / 4 && places_fit(table) &&
        charge_set(&table->charge, axes->size * group_bytes(table))) {
        table->room = axes->size;
        table->words = LARGE_NEW(uint64_t, table->room * tallies->words);
    } else {
        start_numbering(table);
    }
}

void group_table_clear(GroupTable *table)
{
    if (budget_state(table->charge.budget) != BUDGET_GOING)
        tallies_abandon(table->tallies, table->words, table->numbers ? table->numbers->count : table->room);
    charge_clear(&table->charge);
    g_clear_pointer(&table->numbers, key_table_free);
    g_clear_pointer(&table->words, g_free);
    g_clear_pointer(&table->keys, g_free);
}

/* Turns the first `n` of `keys` into places. */
static bool place_keys(GroupTable *table, size_t n)
{
    size_t words = table->tallies->words, before = table->numbers->count;
    size_t most_room = before + n > table->room ? 2 * (before + n) : table->room;
    if (!charge_set(&table->charge, key_table_bytes(table->numbers, n) + most_room * group_bytes(table)))
        return false;
    key_table_add(table->numbers, table->keys, BLOCK_ROOM, n, table->keys);
    size_t count = table->numbers->count;
    if (count > table->room) {
        table->room = 2 * count;
        table->words = g_renew(uint64_t, table->words, table->room * words);
    }
    if (count > before)
        memset(table->words + before * words, 0, (count - before) * words * sizeof(uint64_t));
    for (size_t i = 0; i < n; i++)
        table->keys[i] *= (uint32_t)words;
    return true;
}

/* Moves each numbered group to the place of its key. */
static bool switch_to_places(GroupTable *table)
{
    size_t size = table->axes->size, words = table->tallies->words;
    if (!charge_add(&table->charge, size * group_bytes(table)))
        return false;
    uint64_t *placed = LARGE_NEW(uint64_t, size * words);
    for (size_t i = 0; i < table->numbers->count; i++)
        memcpy(placed + table->numbers->tuples[i] * words, table->words + i * words, group_bytes(table));
    g_clear_pointer(&table->numbers, key_table_free);
    g_free(table->words);
    table->words = placed;
    table->room = size;
    table->was_numbered = true;
    return charge_set(&table->charge, size * group_bytes(table));
}

const uint32_t *group_table_places(GroupTable *table, const Part *part, size_t block, Selection *selection)
{
    if (table->numbers && table->numbers->count > table->axes->size / DENSE_SHARE && places_fit(table) &&
        !switch_to_places(table))
        return NULL;
    axes_keys(table->axes, part, block, selection, table->numbers ? 1 : (uint32_t)table->tallies->words,
              table->keys);
    return !table->numbers || place_keys(table, selection->count) ? table->keys : NULL;
}

static void merge_numbered(GroupTable *into, GroupTable *from)
{
    size_t words = into->tallies->words, width = into->axes->width;
    for (size_t first = 0; first < from->numbers->count; first += BLOCK_ROWS) {
        size_t n = MIN(from->numbers->count - first, BLOCK_ROWS);
        for (size_t i = 0; i < n; i++)
            for (size_t w = 0; w < width; w++)
                into->keys[w * BLOCK_ROOM + i] = from->numbers->tuples[(first + i) * width + w];
        if (!budget_goes_on(into->charge.budget) || (into->numbers && !place_keys(into, n)))
            return;
        for (size_t i = 0; !into->numbers && i < n; i++)
            into->keys[i] *= (uint32_t)words;
        for (size_t i = 0; i < n; i++)
            tallies_merge(into->tallies, into->words + into->keys[i], from->words + (first + i) * words);
    }
    if (from->numbers->count)
        start_numbering(from);
}

static void merge_placed(GroupTable *into, GroupTable *from)
{
    size_t words = into->tallies->words;
    for (size_t key = 0; key < from->room; key++) {
        if (!budget_allows_step(into->charge.budget, key))
            return;
        uint64_t *group = from->words + key * words, *sum = into->words + key * words;
        if (!*group)
            continue;
        bool is_new = !*sum;
        if (!is_new)
            tallies_merge(into->tallies, sum, group);
        for (size_t word = 0; word < words; word++) {
            sum[word] = is_new ? group[word] : sum[word];
            group[word] = 0;
        }
    }
    if (from->was_numbered)
        start_numbering(from);
}

void group_table_merge(GroupTable *into, GroupTable *from)
{
    if (!budget_goes_on(into->charge.budget))
        return;
    if (from->numbers)
        merge_numbered(into, from);
    else if (!into->numbers || switch_to_places(into))
        merge_placed(into, from);
}

static Groups drain_numbered(GroupTable *from)
{
    const Axes *axes = from->axes;
    size_t count = from->numbers->count;
    Groups groups = {.charge.budget = from->charge.budget};
    if (!charge_set(&groups.charge, count * axes->count * sizeof(Datum)))
        return groups;
    charge_move(&groups.charge, &from->charge, count * group_bytes(from));
    groups.count = count;
    groups.keys = g_new(Datum, count * axes->count + 1);
    groups.words = g_realloc(g_steal_pointer(&from->words), count * group_bytes(from));
    for (size_t i = 0; i < count && budget_allows_step(groups.charge.budget, i); i++)
        axes_decode(axes, from->numbers->tuples + i * axes->width, groups.keys + i * axes->count);
    if (from->numbers->count)
        start_numbering(from);
    return groups;
}

static Groups drain_placed(GroupTable *from)
{
    size_t words = from->tallies->words, count = 0;
    for (size_t key = 0; key < from->room; key++)
        count += from->words[key * words] > 0;
    Groups groups = {.charge.budget = from->charge.budget};
    if (!charge_set(&groups.charge, count * (from->axes->count * sizeof(Datum) + group_bytes(from))))
        return groups;
    groups.keys = LARGE_NEW(Datum, count * from->axes->count);
    groups.words = LARGE_NEW(uint64_t, count * words);
    for (uint32_t key = 0; groups.count < count; key++) {
        if (!budget_allows_step(groups.charge.budget, key))
            return groups;
        uint64_t *group = from->words + key * words;
        if (!*group)
            continue;
        axes_decode(from->axes, &key, groups.keys + groups.count * from->axes->count);
        for (uint64_t *to = groups.words + groups.count++ * words, *end = to + words; to < end; *group++ = 0)
            *to++ = *group;
    }
    if (from->was_numbered)
        start_numbering(from);
    return groups;
}

Groups group_table_drain(GroupTable *from)
{
    return from->numbers ? drain_numbered(from) : drain_placed(from);
}
