/* Which of a source's tables a replica's entries mean, and what each is called in the target. */
#include "model/names.h"
#include "model/yaml_tree.h"
#include "replica/replica.h"
#include "sources/driver.h"

#define OWN_PREFIX "daybook_"

static void mapping_free(void *data)
{
    Mapping *mapping = data;
    g_strfreev(mapping->unknown_skips);
    g_free(mapping->name);
    g_free(mapping->target);
    g_clear_pointer(&mapping->shape, shape_unref);
    g_clear_error(&mapping->problem);
    g_free(mapping);
}

static bool part_matches(const char *pattern, const char *part, bool in_any_case)
{
    g_autofree char *wanted = in_any_case ? g_utf8_casefold(pattern, -1) : g_strdup(pattern);
    g_autofree char *found = in_any_case ? g_utf8_casefold(part, -1) : g_strdup(part);
    return strchr(wanted, '*') ? g_pattern_match_simple(wanted, found) : g_str_equal(wanted, found);
}

static bool matches(char *const *parts, const ListedTable *table, bool in_any_case)
{
    if (g_ascii_strncasecmp(table->table, OWN_PREFIX, strlen(OWN_PREFIX)) == 0)
        return false;
    if (!parts[1])
        return table->is_default && part_matches(parts[0], table->table, in_any_case);
    return !parts[2] && part_matches(parts[0], table->schema ? table->schema : "main", in_any_case) &&
           part_matches(parts[1], table->table, in_any_case);
}

static char *target_of(const TableSetting *setting, char *const *parts, const ListedTable *table)
{
    g_autofree char *own = db_spell_part(table->table);
    if (setting->as) {
        GString *name = g_string_new(setting->as);
        g_string_replace(name, "*", own, 0);
        return g_string_free(name, false);
    }
    g_autofree char *schema = parts[1] && table->schema ? db_spell_part(table->schema) : NULL;
    return schema ? g_strconcat(schema, ".", own, NULL) : g_steal_pointer(&own);
}

typedef struct {
    GPtrArray *mappings;
    GPtrArray *listed; /* for each of those, its ListedTable or NULL */
    const GArray *all;
} Mapper;

static bool add_matches(Mapper *mapper, const TableSetting *setting, bool in_any_case, GError **error)
{
    g_auto(GStrv) parts = db_split_name(setting->pattern);
    for (guint i = 0; i < mapper->all->len; i++) {
        ListedTable *table = &g_array_index(mapper->all, ListedTable, i);
        if (!matches(parts, table, in_any_case))
            continue;
        bool is_taken = g_ptr_array_find(mapper->listed, table, NULL);
        if (is_taken && !strchr(setting->pattern, '*'))
            return mistake(error, setting->line, "the table %s is named twice",
                           quoted(setting->pattern).text);
        if (is_taken)
            continue;
        Mapping mapping = {.name = g_strjoin(".", table->schema ? table->schema : table->table,
                                             table->schema ? table->table : NULL, NULL),
                           .target = target_of(setting, parts, table),
                           .setting = setting};
        g_ptr_array_add(mapper->mappings, g_memdup2(&mapping, sizeof mapping));
        g_ptr_array_add(mapper->listed, table);
    }
    return true;
}

static void add_missing(Mapper *mapper, const TableSetting *setting, const Replica *replica)
{
    Mapping mapping = {g_strdup(setting->pattern), g_strdup(setting->as ? setting->as : setting->pattern),
                       .setting = setting};
    error_set(&mapping.problem, DAYBOOK_ERROR_QUERY, "%s has no table %s", replica->source->name,
              setting->pattern);
    error_hint(&mapping.problem,
               "correct line %d of daybook.yaml; a table in another schema is SCHEMA.TABLE. "
               "If it is there, grant the user SELECT on it",
               setting->line);
    g_ptr_array_add(mapper->mappings, g_memdup2(&mapping, sizeof mapping));
    g_ptr_array_add(mapper->listed, NULL);
}

static bool add_entry(Mapper *mapper, const TableSetting *setting, const Replica *replica, GError **error)
{
    guint before = mapper->mappings->len;
    bool is_pattern = strchr(setting->pattern, '*');
    if (!add_matches(mapper, setting, is_pattern, error) ||
        (mapper->mappings->len == before && !add_matches(mapper, setting, true, error)))
        return false;
    if (mapper->mappings->len == before && !is_pattern)
        add_missing(mapper, setting, replica);
    return true;
}

static bool add_entries(Mapper *mapper, const Replica *replica, bool are_patterns, GError **error)
{
    for (guint i = 0; i < replica->setting->tables->len; i++) {
        const TableSetting *setting = replica->setting->tables->pdata[i];
        if ((strchr(setting->pattern, '*') != NULL) == are_patterns &&
            !add_entry(mapper, setting, replica, error))
            return false;
    }
    return true;
}

static bool check_targets_differ(const GPtrArray *mappings, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < mappings->len; i++) {
        Mapping *mapping = mappings->pdata[i];
        g_auto(GStrv) parts = db_split_name(mapping->target);
        g_autofree char *plain = g_strjoinv("\n", parts);
        char *folded = g_utf8_casefold(plain, -1);
        const Mapping *other = g_hash_table_lookup(seen, folded);
        g_hash_table_insert(seen, folded, mapping);
        if (other) {
            mistake(error, mapping->setting->line, "%s and %s would both become %s", other->name,
                    mapping->name, mapping->target);
            return error_hint(error, "give one of them another name with `as`");
        }
    }
    return true;
}

/* A misspelt name in `skip` would let the column through. */
static char **find_unknown_skips(const Shape *whole, const TableSetting *setting)
{
    g_autoptr(GStrvBuilder) unknown = g_strv_builder_new();
    for (char **name = setting->skip; *name && !strchr(setting->pattern, '*'); name++)
        if (db_columns_find(whole->columns, *name) < 0)
            g_strv_builder_add(unknown, *name);
    return g_strv_builder_end(unknown);
}

static bool read_shape(Mapping *mapping, Db *source, const ListedTable *table, GError **error)
{
    g_autoptr(Shape) whole = shape_read(source, table->quoted, &mapping->problem);
    if (whole) {
        mapping->shape =
            shape_narrow(whole, mapping->setting->skip, mapping->setting->key, &mapping->problem);
        mapping->unknown_skips = find_unknown_skips(whole, mapping->setting);
    }
    if (mapping->shape || mapping->problem->code != DAYBOOK_ERROR_UNREACHABLE)
        return true;
    g_propagate_error(error, g_steal_pointer(&mapping->problem));
    return false;
}

GPtrArray *replica_map(const Replica *replica, Db *source, unsigned stream, GError **error)
{
    g_autoptr(GArray) all = db_list_tables(source, error);
    g_autoptr(GPtrArray) mappings = g_ptr_array_new_with_free_func(mapping_free);
    g_autoptr(GPtrArray) listed = g_ptr_array_new();
    Mapper mapper = {mappings, listed, all};

    if (!all || !add_entries(&mapper, replica, false, error) || !add_entries(&mapper, replica, true, error) ||
        !check_targets_differ(mappings, error))
        return NULL;
    for (guint i = mappings->len; i-- > 0;) {
        if (stream && ((const Mapping *)mappings->pdata[i])->setting->stream != stream)
            g_ptr_array_remove_index(mappings, i);
        else if (listed->pdata[i] && !read_shape(mappings->pdata[i], source, listed->pdata[i], error))
            return NULL;
    }
    return g_steal_pointer(&mappings);
}
