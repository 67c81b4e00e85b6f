#include "mart/archive_state.h"

#include "mart/catalog_sql.h"

bool horizons_load(Catalog *catalog, const char *cube, Horizons *horizons, GError **error)
{
    g_auto(Rows) rows = catalog_rows(
        catalog, "SELECT days, months, years, purged FROM horizons WHERE cube = ?", BIND(TEXT(cube)));
    *horizons = NO_HORIZONS;
    if (rows_next(&rows))
        *horizons = (Horizons){(Date)rows_integer(&rows, 0), (Date)rows_integer(&rows, 1),
                               (Date)rows_integer(&rows, 2), (Date)rows_integer(&rows, 3)};
    return rows_finish(&rows, error);
}

bool horizons_save(Catalog *catalog, const char *cube, Horizons horizons, GError **error)
{
    return catalog_run(catalog,
                       "REPLACE INTO horizons (cube, days, months, years, purged) VALUES (?, ?, ?, ?, ?)",
                       BIND(TEXT(cube), INTEGER(horizons.days), INTEGER(horizons.months),
                            INTEGER(horizons.years), INTEGER(horizons.purged)),
                       error);
}

bool first_changeable_load(Catalog *catalog, const char *cube, Date *first, GError **error)
{
    int64_t date;
    if (!catalog_integer(
            catalog,
            "SELECT max(date) FROM (SELECT ?2 AS date UNION ALL SELECT purged FROM horizons WHERE cube = ?1"
            " UNION ALL SELECT last_date + 1 FROM summaries JOIN horizons USING (cube)"
            " WHERE cube = ?1 AND first_date < purged)",
            BIND(TEXT(cube), INTEGER(DATE_MIN)), &date, error))
        return false;
    *first = (Date)date;
    return true;
}

StoredSummary *stored_summary_new(Date first, Date last)
{
    StoredSummary *stored = g_new0(StoredSummary, 1);
    stored->summary = (Summary){first, last, g_array_new(false, false, sizeof(Date)),
                                g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return stored;
}

void stored_summary_free(StoredSummary *stored)
{
    g_array_unref(stored->summary.dates);
    g_hash_table_unref(stored->summary.holds);
    g_free(stored->file);
    g_free(stored);
}

static void read_lists(Summary *summary, const char *dates_text, const char *holds_text)
{
    json_auto_t *dates = json_loads(dates_text, 0, NULL);
    for (size_t i = 0; i < json_array_size(dates); i++)
        g_array_append_vals(summary->dates, &(Date){(Date)json_integer_value(json_array_get(dates, i))}, 1);
    json_auto_t *holds = json_loads(holds_text, 0, NULL);
    for (size_t i = 0; i < json_array_size(holds); i++)
        g_hash_table_add(summary->holds, g_strdup(json_string_value(json_array_get(holds, i))));
}

GPtrArray *stored_summaries_load(Catalog *catalog, const char *cube, GError **error)
{
    g_autoptr(GPtrArray) summaries = g_ptr_array_new_with_free_func((GDestroyNotify)stored_summary_free);
    g_auto(Rows) rows = catalog_rows(catalog,
                                     "SELECT first_date, last_date, file, rows, bytes, is_stale, dates, holds"
                                     " FROM summaries WHERE cube = ? ORDER BY first_date",
                                     BIND(TEXT(cube)));
    while (rows_next(&rows)) {
        StoredSummary *stored =
            stored_summary_new((Date)rows_integer(&rows, 0), (Date)rows_integer(&rows, 1));
        stored->file = g_strdup(rows_text(&rows, 2));
        stored->rows = rows_integer(&rows, 3);
        stored->bytes = rows_integer(&rows, 4);
        stored->is_stale = rows_integer(&rows, 5);
        read_lists(&stored->summary, rows_text(&rows, 6), rows_text(&rows, 7));
        g_ptr_array_add(summaries, stored);
    }
    return rows_finish(&rows, error) ? g_steal_pointer(&summaries) : NULL;
}

static char *dates_text(const GArray *dates)
{
    json_auto_t *list = json_array();
    for (guint i = 0; i < dates->len; i++)
        json_array_append_new(list, json_integer(g_array_index(dates, Date, i)));
    return json_dumps(list, JSON_COMPACT);
}

static char *holds_text(GHashTable *holds)
{
    json_auto_t *list = json_array();
    GHashTableIter each;
    g_hash_table_iter_init(&each, holds);
    for (void *id; g_hash_table_iter_next(&each, &id, NULL);)
        json_array_append_new(list, json_string(id));
    return json_dumps(list, JSON_COMPACT);
}

bool stored_summaries_delete(Catalog *catalog, const char *cube, Date first, Date last, GError **error)
{
    return catalog_run(catalog, "DELETE FROM summaries WHERE cube = ? AND first_date BETWEEN ? AND ?",
                       BIND(TEXT(cube), INTEGER(first), INTEGER(last)), error);
}

bool stored_summary_save(Catalog *catalog, const char *cube, const StoredSummary *stored, GError **error)
{
    const Summary *summary = &stored->summary;
    g_autofree char *dates = dates_text(summary->dates);
    g_autofree char *holds = holds_text(summary->holds);
    return stored_summaries_delete(catalog, cube, summary->first, summary->last, error) &&
           catalog_run(catalog,
                       "INSERT INTO summaries (cube, first_date, last_date, file, rows, bytes, dates, holds)"
                       " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                       BIND(TEXT(cube), INTEGER(summary->first), INTEGER(summary->last), TEXT(stored->file),
                            INTEGER(stored->rows), INTEGER(stored->bytes), TEXT(dates), TEXT(holds)),
                       error);
}
