#include "cube/scan/id_set.h"

/* Past this, a thread spends time on weeding its lists before it spends memory on growing them. */
#define THRIFTY_BYTES (64 << 20)
#define FIRST_ROOM 6
#define MALLOC_OVERHEAD 16

/* In whole masks, which the kernels can count. */
static size_t bitmap_words(const IdSpace *space)
{
    return (space->bound / BLOCK_ROWS + 1) * (BLOCK_ROWS / 32);
}

/* NULL if the budget has no room for it. */
static uint32_t *scratch_of(IdSpace *space)
{
    if (!space->scratch && charge_set(&space->scratch_charge, bitmap_words(space) * sizeof(uint32_t)))
        space->scratch = g_new0(uint32_t, bitmap_words(space));
    return space->scratch;
}

IdSpace id_space_of(const Kernels *kernels, size_t bound, Budget *budget)
{
    return (IdSpace){kernels, bound, .sets_charge.budget = budget, .scratch_charge.budget = budget};
}

void id_space_reset(IdSpace *space)
{
    space->listed = space->held = 0;
    charge_clear(&space->sets_charge);
}

static bool hold(IdSpace *space, size_t bytes)
{
    space->held += bytes;
    return space->held <= space->sets_charge.bytes ||
           charge_set(&space->sets_charge, space->held + space->held / 16 + 4096);
}

void id_space_clear(IdSpace *space)
{
    id_space_reset(space);
    charge_clear(&space->scratch_charge);
    g_clear_pointer(&space->scratch, g_free);
}

/* Sets the list's bits, and leaves in it only the numbers whose bits were clear. */
static void mark_new(IdSet *list, uint32_t *restrict bitmap)
{
    uint32_t kept = 0;
    for (uint32_t i = 0, n = list->count; i < n; i++) {
        uint32_t id = list->words[i], word = bitmap[id / 32];
        list->words[kept] = id;
        kept += ~word >> (id % 32) & 1;
        bitmap[id / 32] = word | 1U << (id % 32);
    }
    list->count = kept;
}

static void unmark(const IdSet *list, uint32_t *restrict bitmap)
{
    for (uint32_t i = 0; i < list->count; i++)
        bitmap[list->words[i] / 32] = 0;
}

IdSet *id_set_grow(IdSet *set, IdSpace *space)
{
    if (!set) {
        /* Even a stopped budget must allow this, until the end of the block. */
        hold(space, sizeof *set + FIRST_ROOM * sizeof *set->words + MALLOC_OVERHEAD);
    } else if (space->listed > THRIFTY_BYTES && scratch_of(space)) {
        mark_new(set, space->scratch);
        unmark(set, space->scratch);
        if (set->count <= set->room / 2)
            return set;
    }
    uint32_t room = !set ? FIRST_ROOM : set->room * (space->listed > THRIFTY_BYTES ? 2 : 4);
    if (set && !hold(space, (MIN(room, bitmap_words(space)) - set->room) * sizeof *set->words)) {
        set->count = 0;
        return set;
    }
    if (room < bitmap_words(space)) {
        space->listed += room * sizeof *set->words / 2;
        IdSet *grown = g_realloc(set, sizeof *set + room * sizeof *set->words);
        *grown = (IdSet){.count = room == FIRST_ROOM ? 0 : grown->count, .room = room};
        return grown;
    }
    IdSet *bitmap = g_malloc0(sizeof *set + bitmap_words(space) * sizeof *set->words);
    bitmap->count = 1; /* which never equals its room */
    if (set)
        mark_new(set, bitmap->words);
    g_free(set);
    return bitmap;
}

void id_set_add_codes(IdSet **set, IdSpace *space, const uint32_t *restrict codes, size_t n, uint32_t least,
                      uint32_t delta)
{
    size_t i = 0;
    while (i < n) {
        if (!*set || (*set)->count == (*set)->room)
            *set = id_set_grow(*set, space);
        IdSet *list = *set;
        if (!list->room)
            break;
        uint32_t count = list->count;
        for (size_t end = MIN(n, i + list->room - count); i < end; i++) {
            list->words[count] = codes[i] + delta;
            count += codes[i] >= least;
        }
        list->count = count;
    }
    for (uint32_t *bitmap = (*set)->words; i < n; i++) {
        uint32_t is_set = codes[i] >= least, id = (codes[i] + delta) & -is_set;
        bitmap[id / 32] |= is_set << (id % 32);
    }
}

/* A bitmap, if there is one, stays first. */
IdSet *id_set_union(IdSet *a, IdSet *b)
{
    if (!a || !b)
        return a ? a : b;
    IdSet *first = a->room ? b : a, *last = first;
    while (last->next)
        last = last->next;
    last->next = first == a ? b : a;
    return first;
}

static size_t count_lists(IdSet *set, IdSpace *space)
{
    if (!scratch_of(space))
        return 0;
    size_t count = 0;
    for (IdSet *list = set; list; list = list->next) {
        mark_new(list, space->scratch);
        count += list->count;
    }
    if (count * 8 > bitmap_words(space))
        memset(space->scratch, 0, bitmap_words(space) * sizeof *set->words);
    else
        for (IdSet *list = set; list; list = list->next)
            unmark(list, space->scratch);
    return count;
}

static size_t count_bitmap(IdSet *set, const IdSpace *space)
{
    size_t words = bitmap_words(space), count = 0;
    for (IdSet *other = set->next; other; other = other->next) {
        if (other->room)
            mark_new(other, set->words);
        for (size_t i = 0; !other->room && i < words; i++)
            set->words[i] |= other->words[i];
    }
    for (size_t i = 0; i < words; i += BLOCK_ROWS / 32)
        count += space->kernels->count((const uint64_t *)(const void *)(set->words + i));
    return count;
}

size_t id_set_finish(IdSet *set, IdSpace *space)
{
    size_t count = !set ? 0 : set->room ? count_lists(set, space) : count_bitmap(set, space);
    id_set_free(set);
    return count;
}

void id_set_free(IdSet *set)
{
    for (IdSet *next; set; set = next) {
        next = set->next;
        g_free(set);
    }
}
