#include "mart/stores.h"

#include "mart/archive_state.h"

struct Stores {
    Coverage coverages[N_STORES];
    GPtrArray *stored, *usable; /* of StoredSummary, and of the Summary of those that are not stale */
    GPtrArray *arrays;
};

void stores_free(Stores *stores)
{
    g_clear_pointer(&stores->stored, g_ptr_array_unref);
    g_ptr_array_unref(stores->usable);
    g_ptr_array_unref(stores->arrays);
    g_free(stores);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stores, stores_free)

static GArray *keep(Stores *stores, GArray *dates)
{
    g_ptr_array_add(stores->arrays, dates);
    return dates;
}

static GArray *dates_of(Stores *stores, GPtrArray *own_parts)
{
    g_autoptr(GPtrArray) parts = own_parts;
    return keep(stores, parts_dates(parts));
}

/* Shares `all` out between the known and the expired. */
static Coverage cover(Stores *stores, StoreKind store, const GArray *all, const GArray *detailed,
                      Horizons horizons)
{
    GArray *known = keep(stores, g_array_new(false, false, sizeof(Date)));
    GArray *expired = keep(stores, g_array_new(false, false, sizeof(Date)));
    for (guint i = 0, next = 0; i < all->len; i++) {
        Date date = g_array_index(all, Date, i);
        bool has_rows = next < detailed->len && g_array_index(detailed, Date, next) == date;
        next += has_rows;
        g_array_append_val(has_rows || date >= horizons.years ? known : expired, date);
    }
    return (Coverage){store,   known, detailed, expired, store == STORE_CURRENT ? stores->usable : NULL,
                      horizons};
}

Stores *stores_load(Catalog *catalog, const char *cube, const GPtrArray *parts, GError **error)
{
    g_autoptr(Stores) stores = g_new0(Stores, 1);
    stores->usable = g_ptr_array_new();
    stores->arrays = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    Horizons horizons = NO_HORIZONS;
    stores->stored = catalog ? stored_summaries_load(catalog, cube, error) : g_ptr_array_new();
    if (!stores->stored || (catalog && !horizons_load(catalog, cube, &horizons, error)))
        return NULL;
    horizons.months = MIN(horizons.months, horizons.days);
    horizons.years = MIN(horizons.years, horizons.days);

    GArray *live = keep(stores, parts_dates(parts)), *all = keep(stores, g_array_copy(live));
    for (guint i = 0; i < stores->stored->len; i++) {
        StoredSummary *stored = stores->stored->pdata[i];
        if (stored->summary.first < horizons.purged)
            g_array_append_vals(all, stored->summary.dates->data, stored->summary.dates->len);
        if (!stored->is_stale)
            g_ptr_array_add(stores->usable, &stored->summary);
    }
    dates_sort_distinct(all);

    Date purged = horizons.purged;
    GArray *archived = dates_of(stores, parts_between(parts, purged, horizons.days - 1));
    stores->coverages[STORE_CURRENT] =
        cover(stores, STORE_CURRENT, all, dates_of(stores, parts_at_home(parts)), horizons);
    stores->coverages[STORE_HISTORY] = cover(stores, STORE_HISTORY, archived, archived, NO_HORIZONS);
    stores->coverages[STORE_BOTH] =
        cover(stores, STORE_BOTH, all, live, (Horizons){purged, purged, purged, purged});
    return g_steal_pointer(&stores);
}

const Coverage *stores_coverage(const Stores *stores, StoreKind store)
{
    return &stores->coverages[store];
}
