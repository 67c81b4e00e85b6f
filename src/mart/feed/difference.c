#include "mart/feed/difference.h"

#include "base/sql.h"
#include "mart/part_sql.h"

static bool any_has(const GPtrArray *parts, const char *name)
{
    for (guint i = 0; i < parts->len; i++)
        if (schema_find(((const Part *)parts->pdata[i])->schema, name))
            return true;
    return false;
}

static Schema *shared_slots(const CubeModel *cube, const GPtrArray *gone, const GPtrArray *come)
{
    g_autoptr(Schema) all = schema_of_cube(cube);
    Schema *shared = schema_new();
    for (const Slot *slot = all->slots; slot < all->slots + all->n_slots; slot++)
        if (any_has(gone, slot->name) && any_has(come, slot->name))
            schema_add(shared, slot->name, slot->type, NULL);
    return shared;
}

static bool has_key(const CubeModel *cube, const Schema *shared)
{
    for (guint i = 0; i < cube->key->len; i++)
        if (!schema_find(shared, ((const Column *)cube->key->pdata[i])->name))
            return false;
    return cube->key->len > 0;
}

static void append_hashes(GString *sql, const CubeModel *cube, const Schema *shared, const GPtrArray *parts,
                          int side)
{
    g_string_append_printf(sql, "SELECT %d AS side, hash(1", side);
    for (size_t i = 0; i < shared->n_slots; i++)
        sql_name(g_string_append(sql, ", "), shared->slots[i].name);
    g_string_append(sql, ") AS \"whole row\", ");
    bool is_keyed = has_key(cube, shared);
    g_string_append(sql, is_keyed ? "hash(1" : "(\"whole row\"");
    for (guint i = 0; is_keyed && i < cube->key->len; i++)
        sql_name(g_string_append(sql, ", "), ((const Column *)cube->key->pdata[i])->name);
    g_string_append(sql, ") AS \"its key\" FROM (");
    parts_select(parts, shared, sql);
    g_string_append_c(sql, ')');
}

/* One pass over each side, which groups two hashes for each row. Equal rows cancel out. */
static char *count_rows(Loader *loader, const CubeModel *cube, const GPtrArray *gone, const GPtrArray *come,
                        GError **error)
{
    g_autoptr(Schema) shared = shared_slots(cube, gone, come);
    g_autoptr(GString) sql =
        g_string_new("SELECT concat_ws(' ', sum(greatest(gain, 0)), count(*) FILTER (gain = 0),"
                     " sum(greatest(-gain, 0))) FROM (SELECT sum(side) AS gain FROM (");
    append_hashes(sql, cube, shared, gone, -1);
    g_string_append(sql, " UNION ALL ");
    append_hashes(sql, cube, shared, come, 1);
    g_string_append(sql, ") GROUP BY \"its key\" HAVING gain <> 0 OR bit_xor(\"whole row\") <> 0)");
    return loader_ask(loader, sql->str, error);
}

/* As when a file that the mart has lost is read again. */
static bool has_same_digest(const GPtrArray *gone, const GPtrArray *come)
{
    uint64_t balance = 0;
    for (guint i = 0; i < gone->len; i++)
        balance -= ((const Part *)gone->pdata[i])->digest;
    for (guint i = 0; i < come->len; i++)
        balance += ((const Part *)come->pdata[i])->digest;
    return balance == 0 && parts_rows(gone) == parts_rows(come);
}

static bool compare(Loader *loader, const CubeModel *cube, const GPtrArray *gone, const GPtrArray *come,
                    Difference *difference, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autofree char *counts = count_rows(loader, cube, gone, come, &failure);
    if (failure && duck_error_is_system(failure)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    if (!counts) {
        difference->is_unknown = parts_check_present(gone, NULL) || !has_same_digest(gone, come);
        return true;
    }
    char *rest = counts;
    difference->added = g_ascii_strtoll(rest, &rest, 10);
    difference->changed = g_ascii_strtoll(rest, &rest, 10);
    difference->removed = g_ascii_strtoll(rest, &rest, 10);
    return true;
}

bool difference_find(Loader *loader, const CubeModel *cube, const GPtrArray *before, const GPtrArray *after,
                     Difference *difference, GError **error)
{
    g_autoptr(GPtrArray) gone = parts_without(before, after);
    g_autoptr(GPtrArray) come = parts_without(after, before);
    *difference = (Difference){0};
    if (parts_rows(gone) == 0 || parts_rows(come) == 0)
        *difference = (Difference){.added = parts_rows(come), .removed = parts_rows(gone)};
    else if (!compare(loader, cube, gone, come, difference, error))
        return false;
    difference->is_revision = (before->len == 0) != (after->len == 0) || difference->is_unknown ||
                              difference->added || difference->changed || difference->removed;
    return true;
}

char *difference_describe(const Difference *difference)
{
    if (difference->is_unknown)
        return g_strdup("the earlier rows could not be compared");
    return g_strdup_printf("rows: %" G_GINT64_FORMAT " added, %" G_GINT64_FORMAT " changed, %" G_GINT64_FORMAT
                           " removed",
                           difference->added, difference->changed, difference->removed);
}

bool difference_is_none_supplied(Loader *loader, const CubeModel *cube, const Part *stored, Part *staged,
                                 bool *is_same, GError **error)
{
    g_autoptr(Schema) supplied = schema_new();
    for (const Slot *slot = stored->schema->slots; slot < stored->schema->slots + stored->schema->n_slots;
         slot++)
        if (!slot->origin)
            schema_add_stored(supplied, slot->name, slot->type, NULL, slot->stored_as);
    g_autoptr(GPtrArray) before = parts_new();
    g_autoptr(GPtrArray) after = parts_of_one(staged);
    g_ptr_array_add(before,
                    part_new(&(Part){.path = stored->path, .rows = stored->rows, .schema = supplied}));
    Difference difference;
    if (!difference_find(loader, cube, before, after, &difference, error))
        return false;
    *is_same = !difference.is_revision;
    return true;
}
