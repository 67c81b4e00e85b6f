#include "sources/extract/digest.h"

#include "sources/driver.h"

typedef struct {
    const GPtrArray *relations;
    GArray *digests;
} Digesting;

static void digest_clear(void *data)
{
    g_free(((RelationDigest *)data)->text);
}

/* The columns are part of it, since the same values under other names or types load differently. */
static char *spell_digest(const GArray *columns, const GPtrArray *cells)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < columns->len; i++)
        g_string_append_printf(text, "%s\n%d\n", DB_COLUMN(columns, i)->name,
                               (int)DB_COLUMN(columns, i)->kind);
    for (guint i = 0; i < cells->len; i++)
        g_string_append_printf(text, "%s\n", cells->pdata[i] ? (const char *)cells->pdata[i] : "");
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, (gssize)text->len);
}

static bool digest_one(void *data, size_t task, Db *db, GError **error)
{
    const Digesting *digesting = data;
    const Relation *relation = digesting->relations->pdata[task];
    g_autoptr(DbSql) select = relation_select(relation, db, NULL);
    g_autoptr(DbSql) sql = db_sql_new("");
    if (!db->driver->add_digest || !db->driver->add_digest(sql, db, select, relation->chosen))
        return true;
    g_autoptr(GPtrArray) rows = db_ask(db, sql, error);
    if (rows)
        g_array_index(digesting->digests, RelationDigest, task) = (RelationDigest){
            g_ascii_strtoll(DB_ANSWER(rows, 0, 0), NULL, 10), spell_digest(relation->chosen, rows->pdata[0])};
    return rows != NULL;
}

GArray *relations_digest(Pool *pool, const GPtrArray *relations, GError **error)
{
    g_autoptr(GArray) digests = g_array_new(false, true, sizeof(RelationDigest));
    g_array_set_clear_func(digests, digest_clear);
    g_array_set_size(digests, relations->len);
    Digesting digesting = {relations, digests};
    PoolTasks tasks = {.count = relations->len, .run = digest_one, .data = &digesting};
    return pool_run(pool, &tasks, error) ? g_steal_pointer(&digests) : NULL;
}
