#include "schedule/alerts.h"

#include "mart/catalog_sql.h"
#include "model/names.h"
#include "model/reach.h"
#include "model/role.h"
#include "schedule/due.h"

/* The problems that there are now. A problem is known by its kind and subject, whatever its message says. */
#define FOUND "temp.found (kind, subject, first_date, last_date, message)"

static bool find_stopped(Catalog *catalog, const CubeModel *cube, GError **error)
{
    return catalog_run(
        catalog,
        "INSERT INTO " FOUND " SELECT outcome, coalesce(first_date, ''), first_date, last_date,"
        " message || coalesce(iif(instr(message, char(10)), char(10), '; ') || hint, '') FROM problems"
        " WHERE cube = ?1 AND outcome IN ('failed', 'held')"
        " UNION ALL SELECT outcome, job, NULL, NULL, 'the archive failed: ' || detail FROM runs"
        " WHERE cube = ?1 AND job = 'archive' AND outcome = 'failed' AND ?2",
        BIND(TEXT(cube->name), INTEGER(cube->keep != NULL)), error);
}

static char *describe_absence(const CubeModel *cube, Date date)
{
    GString *text = g_string_new("nothing has come from");
    const char *separator = " ";
    for (guint i = 0; i < cube->feeds->len; i++) {
        const Feed *feed = cube->feeds->pdata[i];
        if (feed_is_due(feed, date)) {
            g_string_append_printf(text, "%s%s", separator, feed->name);
            separator = ", ";
        }
    }
    return g_string_free(text, false);
}

static bool find_overdue(Catalog *catalog, const Model *model, const CubeModel *cube, int64_t now,
                         GError **error)
{
    g_autoptr(GArray) dates = dates_overdue(catalog, model, cube, now, error);
    for (guint i = 0; dates && i < dates->len; i++) {
        Date date = g_array_index(dates, Date, i);
        g_autofree char *absence = describe_absence(cube, date);
        if (!catalog_run(catalog,
                         "INSERT INTO " FOUND
                         " SELECT 'overdue', ?2, ?2, ?2, coalesce((SELECT message FROM problems"
                         " WHERE cube = ?1 AND ?2 BETWEEN first_date AND last_date), ?3)",
                         BIND(TEXT(cube->name), INTEGER(date), TEXT(absence)), error))
            return false;
    }
    return dates != NULL;
}

/* By the spelling, since a parsed condition drops each test whose user's attribute is not given. */
static void add_tested(const CubeModel *cube, json_t *spelling, GHashTable *fields)
{
    const char *name;
    json_t *test;
    json_object_foreach(spelling, name, test)
    {
        Field *field = name_find(cube->fields, name);
        if (field)
            g_hash_table_add(fields, field);
        for (size_t i = 0; !field && i < json_array_size(test); i++)
            add_tested(cube, json_array_get(test, i), fields);
    }
}

static GHashTable *fields_of_roles(const Model *model, const CubeModel *cube)
{
    GHashTable *fields = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < model->roles->len; i++) {
        const GPtrArray *grants = ((const Role *)model->roles->pdata[i])->grants;
        for (guint j = 0; j < grants->len; j++) {
            const Grant *grant = grants->pdata[j];
            if (grant->cube == cube) {
                add_tested(cube, grant->where, fields);
                add_tested(cube, grant->detail, fields);
            }
        }
    }
    if (cube_model_worst(cube) && g_hash_table_contains(fields, cube_model_worst(cube))) {
        reach_add_field(cube->loans->fields[LOAN_BUCKET], fields);
        reach_add_field(cube->loans->fields[LOAN_BORROWER], fields);
    }
    return fields;
}

static bool is_joined_on(const Lookup *lookup, const char *name)
{
    return g_ptr_array_find_with_equal_func(lookup->on, name, g_str_equal, NULL);
}

/* A field that the lookup at `index` supplies and the roles test, also through later lookups; or NULL. */
static const Field *field_at_stake(const CubeModel *cube, guint index, GHashTable *tested)
{
    const Lookup *lookup = cube->lookups->pdata[index];
    g_autoptr(GHashTable) supplied = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = index; i < cube->lookups->len; i++) {
        const Lookup *later = cube->lookups->pdata[i];
        bool follows = later == lookup;
        for (guint j = 0; j < names->len; j++)
            follows |= is_joined_on(later, names->pdata[j]);
        for (guint j = 0; follows && j < later->take->len; j++)
            g_ptr_array_add(names, g_array_index(later->take, NamePair, j).to);
    }
    for (guint i = 0; i < names->len; i++) {
        Field *field = name_find(cube->fields, names->pdata[i]);
        if (field)
            g_hash_table_add(supplied, field);
    }
    reach_add_dependents(cube, supplied);
    return reach_common(supplied, tested);
}

/* Each night's rows lack the same match, so an unbroken run of such dates is one problem. */
static const char UNMATCHED[] =
    "WITH days AS (SELECT date, coalesce(sum(value ->> 'unmatched'), 0) AS rows FROM parts"
    "  LEFT JOIN json_each(lookups) ON key = ?2 WHERE cube = ?1 AND died IS NULL GROUP BY date),"
    " runs AS (SELECT *, sum(rows = 0) OVER (ORDER BY date) AS run FROM days)"
    " INSERT INTO " FOUND " SELECT 'unmatched', ?2 || ' ' || min(date), min(date), max(date),"
    " printf('%d %s no match in the lookup %s, and roles depend on %s; once it has them, run `daybook "
    "refresh --restate`',"
    "  sum(rows), iif(sum(rows) = 1, 'row has', 'rows have'), ?2, ?3) FROM runs WHERE rows > 0 GROUP BY run";

static bool find_unmatched(Catalog *catalog, const Model *model, const CubeModel *cube, GError **error)
{
    g_autoptr(GHashTable) tested = fields_of_roles(model, cube);
    for (guint i = 0; i < cube->lookups->len; i++) {
        const Lookup *lookup = cube->lookups->pdata[i];
        const Field *field = field_at_stake(cube, i, tested);
        if (field && !catalog_run(catalog, UNMATCHED,
                                  BIND(TEXT(cube->name), TEXT(lookup->name), TEXT(field->name)), error))
            return false;
    }
    return true;
}

static bool queue_found(Catalog *catalog, const CubeModel *cube, unsigned kinds, GError **error)
{
    static const char *const names[] = {"failed", "held", "overdue", "unmatched"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (kinds & 1U << i &&
            !catalog_run(catalog,
                         "INSERT OR IGNORE INTO alerts (cube, kind, subject, first_date, last_date, message)"
                         " SELECT ?1, * FROM temp.found WHERE kind = ?2",
                         BIND(TEXT(cube->name), TEXT(names[i])), error))
            return false;
    return true;
}

bool alerts_review(Catalog *catalog, const Model *model, const CubeModel *cube, unsigned kinds, int64_t now,
                   GError **error)
{
    if (!alerts_are_set(&model->alerts))
        return true;
    g_autoptr(Transaction) transaction = catalog_begin_write(catalog, error);
    return transaction && catalog_run(catalog, "CREATE TABLE " FOUND, NULL, error) &&
           find_stopped(catalog, cube, error) && find_overdue(catalog, model, cube, now, error) &&
           find_unmatched(catalog, model, cube, error) &&
           catalog_run(catalog,
                       "DELETE FROM alerts WHERE cube = ? AND (kind, subject) NOT IN"
                       " (SELECT kind, subject || '' FROM temp.found)",
                       BIND(TEXT(cube->name)), error) &&
           queue_found(catalog, cube, kinds, error) &&
           catalog_run(catalog, "DROP TABLE temp.found", NULL, error) &&
           transaction_commit(transaction, error);
}
