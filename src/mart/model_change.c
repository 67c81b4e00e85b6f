#include "mart/model_change.h"

#include "mart/catalog_sql.h"
#include "model/former_names.h"

bool change_is_accepted(Catalog *catalog, const char *cube, const char *stored, const char *wanted,
                        bool *is_accepted, GError **error)
{
    int64_t count;
    if (!catalog_integer(catalog,
                         "SELECT count(*) FROM accepted_changes"
                         " WHERE (cube, stored, wanted) = (?, lower(?), lower(?))",
                         BIND(TEXT(cube), TEXT(stored), TEXT(wanted)), &count, error))
        return false;
    *is_accepted = count > 0;
    return true;
}

bool change_accept(Catalog *catalog, const char *cube, const char *stored, const char *wanted, GError **error)
{
    return catalog_run(catalog, "INSERT OR IGNORE INTO accepted_changes VALUES (?, lower(?), lower(?))",
                       BIND(TEXT(cube), TEXT(stored), TEXT(wanted)), error);
}

/* A column that may have been renamed. */
typedef struct {
    const Part *part; /* the first that has it */
    const Slot *gone, *lacking;
} Suspect;

static void add_suspects(GArray *suspects, const Part *part, const Schema *wanted)
{
    const Schema *stored = part->schema;
    for (const Slot *gone = stored->slots; gone < stored->slots + stored->n_slots; gone++)
        for (size_t i = 0; !schema_find(wanted, gone->name) && i < wanted->n_slots; i++)
            if (!schema_find(stored, wanted->slots[i].name))
                g_array_append_vals(suspects, &(Suspect){part, gone, &wanted->slots[i]}, 1);
}

static GArray *find_suspects(const GPtrArray *parts, const Schema *wanted)
{
    GArray *suspects = g_array_new(false, false, sizeof(Suspect));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < parts->len; i++) {
        const Part *part = parts->pdata[i];
        if (part->rows && g_hash_table_add(seen, part->schema))
            add_suspects(suspects, part, wanted);
    }
    return suspects;
}

static bool refuse_suspect(const CubeModel *cube, const Suspect *suspect, GError **error)
{
    const char *gone = suspect->gone->name, *lacking = suspect->lacking->name;
    error_set(error, DAYBOOK_ERROR_STALE,
              "daybook.yaml: %s has stored the column %s, which the model no longer names, and no column %s, "
              "as on %s",
              cube->name, gone, lacking, date_text(suspect->part->date).text);
    return error_hint(error,
                      "if it was renamed, give its new column `was: %s`; if they are unrelated, run `daybook "
                      "refresh --accept` once, and %s is blank wherever no feed gives it",
                      gone, lacking);
}

bool change_check_names(Catalog *catalog, const CubeModel *cube, const GPtrArray *parts, GError **error)
{
    g_autoptr(Schema) wanted = schema_of_cube(cube);
    g_autoptr(GArray) suspects = find_suspects(parts, wanted);
    for (guint i = 0; i < suspects->len; i++) {
        const Suspect *suspect = &g_array_index(suspects, Suspect, i);
        bool is_accepted;
        if (!change_is_accepted(catalog, cube->name, suspect->gone->name,
                                cube_first_name(cube, suspect->lacking->name), &is_accepted, error))
            return false;
        if (!is_accepted)
            return refuse_suspect(cube, suspect, error);
    }
    return true;
}

bool change_accept_names(Catalog *catalog, const CubeModel *cube, const GPtrArray *parts, GError **error)
{
    g_autoptr(Schema) wanted = schema_of_cube(cube);
    g_autoptr(GArray) suspects = find_suspects(parts, wanted);
    for (guint i = 0; i < suspects->len; i++) {
        const Suspect *suspect = &g_array_index(suspects, Suspect, i);
        if (!change_accept(catalog, cube->name, suspect->gone->name,
                           cube_first_name(cube, suspect->lacking->name), error))
            return false;
    }
    return true;
}

char *change_spell_key(const CubeModel *cube)
{
    GString *names = g_string_new(NULL);
    for (guint i = 0; i < cube->key->len; i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "", column_first_name(cube->key->pdata[i]));
    return g_string_free(names, false);
}

static bool takes(const Lookup *lookup, const char *name)
{
    for (guint i = 0; i < lookup->take->len; i++)
        if (g_ascii_strcasecmp(g_array_index(lookup->take, NamePair, i).to, name) == 0)
            return true;
    return false;
}

/* What one of the first `n_lookups` gives is lacking too where its key is. */
static bool lacks(const CubeModel *cube, const Schema *stored, const char *name, guint n_lookups)
{
    for (guint i = 0; i < n_lookups; i++) {
        const Lookup *lookup = cube->lookups->pdata[i];
        for (guint k = 0; takes(lookup, name) && k < lookup->on->len; k++)
            if (lacks(cube, stored, lookup->on->pdata[k], i))
                return true;
    }
    return !schema_find(stored, name);
}

GHashTable *change_find_lacking(const CubeModel *cube, const GPtrArray *parts)
{
    GHashTable *lacking = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < parts->len; i++) {
        const Part *part = parts->pdata[i];
        if (part->rows == 0 || !g_hash_table_add(seen, part->schema))
            continue;
        for (size_t k = 0; k < cube->n_stored; k++)
            if (lacks(cube, part->schema, ((const Column *)cube->columns->pdata[k])->name,
                      cube->lookups->len))
                g_hash_table_add(lacking, cube->fields->pdata[k]);
    }
    return lacking;
}
