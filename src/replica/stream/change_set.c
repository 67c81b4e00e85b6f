#include "replica/stream/change_set.h"

#include "replica/stream/unsent.h"

enum {
    ENTRY_BYTES = 128,    /* besides its rows */
    UNSENT_BYTES = 65536, /* what a value that was not sent is taken to need */
};

typedef struct {
    PackedRow *key;    /* without a key, the whole row */
    PackedRow *row;    /* NULL if the key goes */
    PackedRow *origin; /* the key under which the target has the cells that were not sent, or NULL */
    int64_t copies;    /* without a key: how many come, or go */
} Entry;

struct ChangeSet {
    Shape *shape;
    GHashTable *by_key;
    GPtrArray *entries; /* in the order of their first changes, which is often that of the target's pages */
    bool is_truncated;
    Spelled *cells, *former; /* room for a row each */
};

static void entry_free(void *data)
{
    Entry *entry = data;
    g_free(entry->key);
    g_free(entry->row);
    g_free(entry->origin);
    g_free(entry);
}

ChangeSet *change_set_new(Shape *shape)
{
    ChangeSet *set = g_new(ChangeSet, 1);
    *set = (ChangeSet){.shape = shape_ref(shape),
                       .by_key = g_hash_table_new(packed_row_hash, packed_row_equal),
                       .entries = g_ptr_array_new_with_free_func(entry_free),
                       .cells = g_new(Spelled, shape->columns->len),
                       .former = g_new(Spelled, shape->columns->len)};
    return set;
}

void change_set_free(ChangeSet *set)
{
    g_hash_table_unref(set->by_key);
    g_ptr_array_unref(set->entries);
    shape_unref(set->shape);
    g_free(set->cells);
    g_free(set->former);
    g_free(set);
}

static void clear(ChangeSet *set, bool is_truncated)
{
    g_hash_table_remove_all(set->by_key);
    g_ptr_array_set_size(set->entries, 0);
    set->is_truncated = is_truncated;
}

void change_set_truncate(ChangeSet *set)
{
    clear(set, true);
}

/* Takes over the key. */
static Entry *entry_of(ChangeSet *set, PackedRow *key)
{
    Entry *entry = g_hash_table_lookup(set->by_key, key);
    if (entry) {
        g_free(key);
        return entry;
    }
    entry = g_new(Entry, 1);
    *entry = (Entry){.key = key};
    g_hash_table_insert(set->by_key, key, entry);
    g_ptr_array_add(set->entries, entry);
    return entry;
}

/* Takes the cells that were not sent from `known`, which may be NULL. Returns whether some are still missing.
 */
static bool complete(ChangeSet *set, const Spelled *known)
{
    bool lacks_some = false;
    for (guint i = 0; i < set->shape->columns->len; i++) {
        if (set->cells[i].state == SPELLED_UNCHANGED && known)
            set->cells[i] = known[i];
        lacks_some |= set->cells[i].state == SPELLED_UNCHANGED;
    }
    return lacks_some;
}

static size_t count_copy(ChangeSet *set, const Spelled *cells, int change)
{
    Entry *entry = entry_of(set, row_pack(set->shape, cells));
    entry->copies += change;
    return entry->key->size + ENTRY_BYTES;
}

static void set_row(Entry *entry, PackedRow *row, PackedRow *origin)
{
    g_free(entry->row);
    g_free(entry->origin);
    entry->row = row;
    entry->origin = origin;
}

/* `former` is the entry of the key that the row had. A cell that it lacks as well is in the target, under the
 * key that the row had there. */
static PackedRow *find_unsent(ChangeSet *set, const Entry *former)
{
    if (former->row)
        row_unpack(former->row, set->shape, set->former);
    if (former->row && !complete(set, set->former))
        return NULL;
    const PackedRow *origin = former->origin ? former->origin : former->key;
    return g_memdup2(origin, sizeof(PackedRow) + origin->size);
}

size_t change_set_add(ChangeSet *set, const Spelled *before, const Spelled *after)
{
    const Shape *shape = set->shape;
    if (after)
        memcpy(set->cells, after, shape->columns->len * sizeof(Spelled));
    bool lacks_some = after && complete(set, before);
    if (shape->key->len == 0)
        return (before ? count_copy(set, before, -1) : 0) + (after ? count_copy(set, set->cells, 1) : 0);

    Entry *former = entry_of(set, row_pack_key(shape, before ? before : set->cells));
    PackedRow *origin = lacks_some ? find_unsent(set, former) : NULL;
    PackedRow *row = after ? row_pack(shape, set->cells) : NULL;
    Entry *entry = after && before ? entry_of(set, row_pack_key(shape, set->cells)) : former;
    if (entry != former)
        set_row(former, NULL, NULL);
    set_row(entry, row, origin);
    return ENTRY_BYTES + entry->key->size + (row ? row->size : 0) + (origin ? UNSENT_BYTES : 0);
}

static size_t rows_of(const ChangeSet *set, const Entry *entry, WriteKind kind)
{
    if (set->shape->key->len == 0)
        return (size_t)MAX(kind == WRITE_INSERT ? entry->copies : -entry->copies, 0);
    return (entry->row == NULL) == (kind == WRITE_DELETE);
}

typedef struct {
    ChangeSet *set;
    WriteKind kind;
} Writing;

static bool supply_rows(RowBatch *batch, void *data, GError **error)
{
    const Writing *writing = data;
    ChangeSet *set = writing->set;
    for (guint i = 0; i < set->entries->len; i++) {
        const Entry *entry = set->entries->pdata[i];
        for (size_t left = rows_of(set, entry, writing->kind); left > 0; left--) {
            if (writing->kind == WRITE_DELETE)
                row_unpack_key(entry->key, set->shape, set->cells);
            else
                row_unpack(entry->row ? entry->row : entry->key, set->shape, set->cells);
            if (!row_supply(batch, set->cells, error))
                return false;
        }
    }
    return true;
}

static bool write_rows(ChangeSet *set, Target *target, const char *table, WriteKind kind, GError **error)
{
    size_t rows = 0;
    for (guint i = 0; i < set->entries->len; i++)
        rows += rows_of(set, set->entries->pdata[i], kind);
    return rows == 0 ||
           target_write(target, table, set->shape, kind, rows, supply_rows, &(Writing){set, kind}, error);
}

static bool read_unsent(ChangeSet *set, Target *target, const char *table, GError **error)
{
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(UnsentRow));
    for (guint i = 0; i < set->entries->len; i++) {
        Entry *entry = set->entries->pdata[i];
        UnsentRow row = {&entry->row, entry->origin};
        if (entry->origin)
            g_array_append_val(rows, row);
    }
    return unsent_read(target, table, set->shape, (const UnsentRow *)rows->data, rows->len, error);
}

bool change_set_write(ChangeSet *set, Target *target, const char *table, GError **error)
{
    bool has_key = set->shape->key->len;
    bool is_written = (!set->is_truncated || target_empty(target, table, error)) &&
                      read_unsent(set, target, table, error) &&
                      write_rows(set, target, table, has_key ? WRITE_DELETE : WRITE_REMOVE_ONE, error) &&
                      write_rows(set, target, table, has_key ? WRITE_UPSERT : WRITE_INSERT, error);
    clear(set, false);
    return is_written;
}
