#include "base/memory.h"
#include "cube/join/match.h"

typedef struct {
    uint32_t number, slot;
} Stray;

/* Looks up the wanted rows that have no partner yet. */
typedef struct {
    Match match;
    bool is_in_place; /* the first parts have one base's keys, and so each key in the same place */
    int side;
    size_t n_words, n_workers;
    /* For each roster, a bit for each of their keys, for each worker. Then the first worker's has them all.
     */
    uint64_t *sought[2];
    GPtrArray *strays[2]; /* for each roster, a GArray of Stray for each worker: its rows with a sought key */
    uint32_t *ranks;      /* for each word of the keys that both rosters have, how many bits come before it */
    uint32_t *slots;      /* in the second roster, by such a key's rank */
} Search;

static bool share_keys(const Match *match)
{
    const GPtrArray *key = match->rosters[0]->cube->model->key;
    const Part *first = match->rosters[0]->parts->pdata[0], *second = match->rosters[1]->parts->pdata[0];
    for (guint i = 0; i < key->len; i++) {
        size_t column = ((const Column *)key->pdata[i])->index;
        if (first->columns[column] != second->columns[column])
            return false;
    }
    return key->len > 0;
}

/* Sets `mask` to a tile's rows that stand in the same place on the other date. */
static bool find_in_place(const Search *search, const Tile *tile, Mask *mask)
{
    *mask = tile->present;
    return search->is_in_place && tile->part == search->match.rosters[search->side]->parts->pdata[0] &&
           part_keep_present(search->match.rosters[!search->side]->parts->pdata[0], tile->block, mask);
}

static void start_partners(void *data, const Tile *tile)
{
    const Search *search = data;
    if (!match_wants(&search->match, search->side, tile->number))
        return;
    uint32_t *restrict partners = search->match.partners[search->side] + tile->slot;
    Mask others;
    if (!find_in_place(search, tile, &others)) {
        memset(partners, 0, BLOCK_ROWS * sizeof *partners);
        return;
    }
    for (uint32_t row = 0, slot = (uint32_t)tile->slot; row < BLOCK_ROWS; row++)
        partners[row] = slot + row;
    for (size_t word = 0; word < MASK_WORDS; word++)
        others.words[word] = ~others.words[word];
    MASK_EACH (row, others.words)
        partners[row] = 0;
}

/* Selects those of some rows that have no partner yet, and gives their numbers for the caller to free. */
static uint32_t *select_unpaired(const Search *search, const Tile *tile, const Mask *rows, Selection *rest)
{
    const Match *match = &search->match;
    Mask in_place;
    rest->mask = *rows;
    if (find_in_place(search, tile, &in_place))
        mask_and_not(&rest->mask, &in_place);
    else if (mask_any(rows) && match_wants(match, search->side, tile->number))
        pairing_keep_unpaired(match->partners[search->side], tile, &rest->mask);
    return selection_begin(rest, tile->cube->kernels)
               ? key_numbers_of(&match->numbers, tile->part, tile->block, rest)
               : NULL;
}

static inline bool has_bit(const uint64_t *bits, uint32_t number)
{
    return bits[number / 64] >> number % 64 & 1;
}

static inline void set_bit(uint64_t *bits, uint32_t number)
{
    bits[number / 64] |= UINT64_C(1) << number % 64;
}

static void note_sought(void *data, const Tile *tile)
{
    const Search *search = data;
    const Mask *wanted = search->match.wanted[search->side];
    Selection rest;
    g_autofree uint32_t *numbers =
        select_unpaired(search, tile, wanted ? &wanted[tile->number] : &tile->present, &rest);
    if (!numbers)
        return;
    const uint16_t *rows = selection_rows(&rest);
    uint64_t *restrict sought = search->sought[search->side] + tile->worker * search->n_words;
    GArray *list = search->strays[search->side]->pdata[tile->worker];
    size_t n = rest.count;
    g_array_set_size(list, list->len + (guint)n);
    Stray *restrict strays = &g_array_index(list, Stray, list->len - n);
    for (size_t i = 0; i < n; i++) {
        __builtin_prefetch(&sought[numbers[i] / 64], 1);
        strays[i] = (Stray){numbers[i], (uint32_t)tile->slot + rows[i]};
    }
    for (size_t i = 0; i < n; i++)
        set_bit(sought, numbers[i]);
}

/* A wanted row's partner may be one that is not. */
static void note_unwanted(void *data, const Tile *tile)
{
    const Search *search = data;
    const Mask *wanted = search->match.wanted[search->side];
    Mask others = tile->present;
    Selection rest;
    mask_and_not(&others, wanted ? &wanted[tile->number] : &tile->present);
    g_autofree uint32_t *numbers = select_unpaired(search, tile, &others, &rest);
    const uint64_t *sought = search->sought[!search->side];
    Stray strays[BLOCK_ROWS];
    guint kept = 0;
#pragma GCC unroll 4
    for (size_t i = 0, n = rest.count; i < n; i++)
        if (G_UNLIKELY(has_bit(sought, numbers[i])))
            strays[kept++] = (Stray){numbers[i], (uint32_t)tile->slot + selection_rows(&rest)[i]};

    g_array_append_vals(search->strays[search->side]->pdata[tile->worker], strays, kept);
}

/* The compiler's own is a call, in code that must run on any processor. */
static inline uint32_t count_bits(uint64_t word)
{
    word -= word >> 1 & UINT64_C(0x5555555555555555);
    word = (word & UINT64_C(0x3333333333333333)) + (word >> 2 & UINT64_C(0x3333333333333333));
    return (uint32_t)(((word + (word >> 4)) & UINT64_C(0x0f0f0f0f0f0f0f0f)) * UINT64_C(0x0101010101010101) >>
                      56);
}

static void gather_bits(const Search *search, int side)
{
    uint64_t *restrict all = search->sought[side];
    for (size_t worker = 1, n = search->n_words; worker < search->n_workers; worker++)
        for (size_t word = 0; word < n; word++)
            all[word] |= all[worker * n + word];
}

/* Most rows that are left have no partner at all. This keeps, as the first roster's, the keys that do. */
static size_t rank_shared(const Search *search)
{
    uint64_t *restrict shared = search->sought[0];
    const uint64_t *restrict second = search->sought[1];
    uint32_t *restrict ranks = search->ranks, count = 0;
    for (size_t word = 0, n = search->n_words; word < n; word++) {
        shared[word] &= second[word];
        ranks[word] = count;
        count += count_bits(shared[word]);
    }
    return count;
}

/* The second roster's rows leave their slots, and then the first's take them. */
static void meet(void *data, size_t task, G_GNUC_UNUSED size_t worker)
{
    const Search *search = data;
    const GArray *list = search->strays[search->side]->pdata[task];
    const uint64_t *restrict shared = search->sought[0];
    Stray *restrict strays = (Stray *)list->data;
    size_t n = 0;
    for (size_t i = 0, all = list->len; i < all; i++) {
        __builtin_prefetch(&shared[strays[MIN(i + 32, all - 1)].number / 64]);
        Stray stray = strays[n] = strays[i];
        n += has_bit(shared, stray.number);
    }
    for (size_t i = 0; i < n; i++)
        strays[i].number = search->ranks[strays[i].number / 64] +
                           count_bits(shared[strays[i].number / 64] << (63 - strays[i].number % 64)) - 1;
    if (search->side) {
        for (size_t i = 0; i < n; i++)
            search->slots[strays[i].number] = strays[i].slot;
        return;
    }
    for (size_t i = 0; i < n; i++)
        strays[i].number = search->slots[strays[i].number];
    for (size_t i = 0; i < n; i++) {
        search->match.partners[0][strays[i].slot] = strays[i].number;
        search->match.partners[1][strays[i].number] = strays[i].slot;
    }
}

static void walk_sides(Search *search, TileVisit *visit)
{
    for (search->side = 0; search->side < 2; search->side++)
        roster_walk(search->match.rosters[search->side], visit, search);
}

static void add_unwanted(Search *search)
{
    const GPtrArray *lists = search->strays[search->side];
    g_autofree guint *known = g_new(guint, lists->len);
    for (guint i = 0; i < lists->len; i++)
        known[i] = ((const GArray *)lists->pdata[i])->len;
    roster_walk(search->match.rosters[search->side], note_unwanted, search);
    for (guint i = 0; i < lists->len; i++) {
        const GArray *list = lists->pdata[i];
        for (guint place = known[i]; place < list->len; place++)
            set_bit(search->sought[search->side], g_array_index(list, Stray, place).number);
    }
}

/* They start with room for a third of the rows, since growing one copies it. */
static GPtrArray *lists_new(size_t count, const Roster *roster)
{
    GPtrArray *lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    while (lists->len < count)
        g_ptr_array_add(lists, g_array_sized_new(FALSE, FALSE, sizeof(Stray),
                                                 (guint)(roster_slots(roster) / 3 / count) + 1));
    return lists;
}

static void look_up_the_rest(Search *search)
{
    size_t words = search->n_words * search->n_workers;
    g_autofree uint64_t *bits = search->sought[0] = LARGE_NEW(uint64_t, 2 * words);
    g_autofree uint32_t *ranks = search->ranks = g_new(uint32_t, search->n_words);
    g_autoptr(GPtrArray) first = search->strays[0] = lists_new(search->n_workers, search->match.rosters[0]);
    g_autoptr(GPtrArray) second = search->strays[1] = lists_new(search->n_workers, search->match.rosters[1]);
    search->sought[1] = bits + words;
    walk_sides(search, note_sought);
    for (int side = 0; side < 2; side++)
        gather_bits(search, side);
    for (search->side = 0; search->side < 2; search->side++)
        add_unwanted(search);
    g_autofree uint32_t *slots = search->slots = LARGE_NEW(uint32_t, rank_shared(search));
    for (search->side = 1; search->side >= 0; search->side--)
        workers_run(search->match.rosters[0]->cube->workers, search->n_workers, meet, search);
}

static void pair(Search *search)
{
    const Match *match = &search->match;
    bool have_parts = match->rosters[0]->parts->len && match->rosters[1]->parts->len;
    search->is_in_place = have_parts && share_keys(match);
    walk_sides(search, start_partners);
    if (have_parts && !search->is_in_place)
        match_nearby(match);
    look_up_the_rest(search);
}

bool pairing_init(Pairing *pairing, Roster *const rosters[2], const Mask *const wanted[2], GError **error)
{
    const Cube *cube = rosters[0]->cube;
    *pairing = (Pairing){.charge.budget = cube->budget};
    Search search = {.match = {{rosters[0], rosters[1]}, .wanted = {wanted[0], wanted[1]}}};
    KeyNumbers *numbers = &search.match.numbers;
    key_numbers_init(numbers, rosters[1]);
    search.n_words = numbers->count / 64 + 1;
    search.n_workers = workers_count(cube->workers);
    size_t bytes = (roster_slots(rosters[0]) + roster_slots(rosters[1])) * sizeof(uint32_t);
    if (charge_set(&pairing->charge, bytes) &&
        charge_add(&numbers->charge,
                   2 * bytes + search.n_words * sizeof(uint64_t) * (2 * search.n_workers + 1))) {
        for (int side = 0; side < 2; side++)
            search.match.partners[side] = pairing->partners[side] =
                LARGE_UNSET(uint32_t, roster_slots(rosters[side]) + MATCH_SPARE);
        pair(&search);
    }
    key_numbers_clear(numbers);
    return budget_check(cube->budget, error);
}

void pairing_clear(Pairing *pairing)
{
    g_clear_pointer(&pairing->partners[0], g_free);
    g_clear_pointer(&pairing->partners[1], g_free);
    charge_clear(&pairing->charge);
}
