#include "mart/part.h"

#include "mart/catalog_sql.h"
#include "mart/checksums.h"
#include "query/summary_plan.h"

#include <string.h>

Part *part_new(const Part *fields)
{
    Part *part = g_atomic_rc_box_new(Part);
    *part = *fields;
    part->feed = g_strdup(fields->feed);
    part->input = g_strdup(fields->input);
    part->path = g_strdup(fields->path);
    part->lookups = g_strdup(fields->lookups);
    part->copy.key = g_strdup(fields->copy.key);
    part->checksums = g_strdup(fields->checksums);
    schema_ref(part->schema);
    if (part->derived)
        schema_ref(part->derived);
    return part;
}

Part part_fields_anew(const Part *part, char *path)
{
    return (Part){.date = part->date,
                  .feed = part->feed,
                  .input = part->input,
                  .path = path,
                  .rows = part->rows,
                  .digest = part->digest,
                  .schema = part->schema,
                  .lookups = part->lookups,
                  .carried_from = part->carried_from};
}

Part *part_ref(Part *part)
{
    return g_atomic_rc_box_acquire(part);
}

static void part_clear(void *data)
{
    Part *part = data;
    g_free(part->feed);
    g_free(part->input);
    g_free(part->path);
    g_free(part->lookups);
    g_free(part->copy.key);
    g_free(part->checksums);
    schema_unref(part->schema);
    schema_unref(part->derived);
}

void part_unref(Part *part)
{
    g_atomic_rc_box_release_full(part, part_clear);
}

GPtrArray *parts_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)part_unref);
}

GPtrArray *parts_of_one(Part *part)
{
    GPtrArray *parts = parts_new();
    g_ptr_array_add(parts, part_ref(part));
    return parts;
}

void parts_add_all(GPtrArray *parts, const GPtrArray *more)
{
    for (guint i = 0; i < more->len; i++)
        g_ptr_array_add(parts, part_ref(more->pdata[i]));
}

Part *parts_find(const GPtrArray *parts, const char *feed, const char *input)
{
    for (guint i = 0; i < parts->len; i++) {
        Part *part = parts->pdata[i];
        if (strcmp(part->input, input) == 0 && strcmp(part->feed, feed) == 0)
            return part;
    }
    return NULL;
}

void parts_put_all(GPtrArray *parts, const GPtrArray *more)
{
    for (guint i = 0; i < more->len; i++) {
        Part *part = more->pdata[i];
        g_ptr_array_remove(parts, parts_find(parts, part->feed, part->input));
        g_ptr_array_add(parts, part_ref(part));
    }
}

GPtrArray *parts_without(const GPtrArray *parts, const GPtrArray *others)
{
    GPtrArray *rest = parts_new();
    for (guint i = 0; i < parts->len; i++)
        if (!g_ptr_array_find((GPtrArray *)others, parts->pdata[i], NULL))
            g_ptr_array_add(rest, part_ref(parts->pdata[i]));
    return rest;
}

bool parts_are_carried(const GPtrArray *parts)
{
    for (guint i = 0; i < parts->len; i++)
        if (((const Part *)parts->pdata[i])->carried_from == NO_DATE)
            return false;
    return true;
}

GPtrArray *parts_delivered_by(const GPtrArray *parts, const char *feed, Date date)
{
    GPtrArray *found = parts_new();
    for (guint i = 0; i < parts->len; i++) {
        Part *part = parts->pdata[i];
        if (part->date == date && part->carried_from == NO_DATE && g_str_equal(part->feed, feed))
            g_ptr_array_add(found, part_ref(part));
    }
    return found;
}

int64_t parts_rows(const GPtrArray *parts)
{
    int64_t rows = 0;
    for (guint i = 0; i < parts->len; i++)
        rows += ((const Part *)parts->pdata[i])->rows;
    return rows;
}

const Slot *part_find_derived(const Part *part, const CubeModel *cube, const Column *column)
{
    LastingId id = lasting_id_of_field(cube, cube->fields->pdata[column->index]);
    for (size_t i = 0; part->derived && i < part->derived->n_slots; i++)
        if (g_str_equal(part->derived->slots[i].origin, id.text))
            return &part->derived->slots[i];
    return NULL;
}

bool part_copy_is_complete(const Part *part, const CubeModel *cube)
{
    for (size_t i = cube->n_stored; i < cube->columns->len; i++)
        if (!part_find_derived(part, cube, cube->columns->pdata[i]))
            return false;
    return part->copy.key != NULL;
}

GPtrArray *parts_at_home(const GPtrArray *parts)
{
    GPtrArray *found = parts_new();
    for (guint i = 0; i < parts->len; i++)
        if (!((const Part *)parts->pdata[i])->is_away)
            g_ptr_array_add(found, part_ref(parts->pdata[i]));
    return found;
}

bool parts_are_away(const GPtrArray *parts)
{
    return parts->len && ((const Part *)parts->pdata[0])->is_away;
}

bool part_is_lost(const Part *part)
{
    return part->is_away ? part->is_damaged : part_is_missing(part);
}

bool part_is_missing(const Part *part)
{
    return !g_file_test(part->path, G_FILE_TEST_EXISTS);
}

GPtrArray *parts_present(const GPtrArray *parts)
{
    GPtrArray *present = parts_new();
    for (guint i = 0; i < parts->len; i++)
        if (!part_is_missing(parts->pdata[i]))
            g_ptr_array_add(present, part_ref(parts->pdata[i]));
    return present;
}

bool parts_check_present(const GPtrArray *parts, GError **error)
{
    for (guint i = 0; i < parts->len; i++) {
        const Part *part = parts->pdata[i];
        if (!part_is_missing(part))
            continue;
        error_set(error, DAYBOOK_ERROR_INPUT, "the %s has lost %s, with the rows of %s for %s",
                  part->is_away ? "history store" : "mart", part->is_away ? part->copy.key : part->path,
                  part->input, date_text(part->date).text);
        return error_hint(error, "put back that file or the rows in the feed, and run `daybook refresh`; "
                                 "with `--accept --from D --to D` "
                                 "it gives up the lost rows of those dates");
    }
    return true;
}

static bool check_each(const GPtrArray *parts, bool (*check)(const char *, const char *, GError **),
                       GError **error)
{
    for (guint i = 0; i < parts->len; i++) {
        Part *part = parts->pdata[i];
        if (part->is_checked || !part->checksums || part->is_away || part_is_missing(part))
            continue;
        if (!check(part->path, part->checksums, error))
            return false;
        part->is_checked = true;
    }
    return true;
}

bool parts_vouch(const GPtrArray *parts, GError **error)
{
    return check_each(parts, checksum_vouch_path, error);
}

bool parts_check_sound(const GPtrArray *parts, GError **error)
{
    return check_each(parts, checksum_compare, error);
}

/* The condition may use `date` and `version` as ?3 and ?4. */
static GPtrArray *load_where(Catalog *catalog, const CubeModel *cube, const char *condition, Date date,
                             int64_t version, GError **error)
{
    g_autoptr(GPtrArray) schemas = schemas_load(catalog, error);
    if (!schemas)
        return NULL;
    g_autoptr(GPtrArray) renamed = schemas_renamed(schemas, cube);
    g_autofree char *folder = home_folder(catalog_home(catalog), AREA_MART, cube->name);
    g_autoptr(GPtrArray) parts = parts_new();
    g_autofree char *sql = g_strdup_printf(
        "SELECT id, parts.date, feed, input, file, rows, parts.bytes, digest, schema, lookups,"
        " coalesce(carried_from, ?2), departed NOTNULL AND key NOTNULL, key, copies.bytes, checksum, derived,"
        " (SELECT iif(max(is_own), group_concat(checksum, ' '), NULL) FROM checksums"
        "  WHERE (checksums.cube, area, checksums.file) = (?1, 'mart', parts.file)), ?4"
        " FROM parts LEFT JOIN copies ON part = id WHERE parts.cube = ?1 AND %s ORDER BY parts.date, id",
        condition);
    g_auto(Rows) rows =
        catalog_rows(catalog, sql, BIND(TEXT(cube->name), INTEGER(NO_DATE), INTEGER(date), INTEGER(version)));
    while (rows_next(&rows)) {
        g_autofree char *path = g_build_filename(folder, rows_text(&rows, 4), NULL);
        int64_t schema = rows_integer(&rows, 8), derived = rows_integer(&rows, 15);
        if ((uint64_t)schema >= schemas->len || (uint64_t)derived >= schemas->len) {
            error_set(error, DAYBOOK_ERROR_DAMAGED, "the catalog has lost the columns of %s", path);
            return NULL;
        }
        Part part = {.id = rows_integer(&rows, 0),
                     .date = (Date)rows_integer(&rows, 1),
                     .feed = (char *)rows_text(&rows, 2),
                     .input = (char *)rows_text(&rows, 3),
                     .path = path,
                     .rows = rows_integer(&rows, 5),
                     .bytes = rows_integer(&rows, 6),
                     .digest = (uint64_t)rows_integer(&rows, 7),
                     .schema = renamed->pdata[schema],
                     .lookups = (char *)rows_text(&rows, 9),
                     .carried_from = (Date)rows_integer(&rows, 10),
                     .is_away = rows_integer(&rows, 11),
                     .copy = {(char *)rows_text(&rows, 12), rows_integer(&rows, 13),
                              (uint64_t)rows_integer(&rows, 14)},
                     .derived = derived ? schemas->pdata[derived] : NULL,
                     .checksums = (char *)rows_text(&rows, 16)};
        g_ptr_array_add(parts, part_new(&part));
    }
    return rows_finish(&rows, error) ? g_steal_pointer(&parts) : NULL;
}

GPtrArray *parts_load(Catalog *catalog, const CubeModel *cube, GError **error)
{
    return load_where(catalog, cube, "parts.died IS NULL", NO_DATE, 0, error);
}

GPtrArray *parts_load_before(Catalog *catalog, const CubeModel *cube, Date date, int64_t version,
                             GError **error)
{
    return load_where(catalog, cube, "parts.date = ?3 AND born < ?4 AND coalesce(parts.died >= ?4, 1)", date,
                      version, error);
}

static Date date_at(const GPtrArray *parts, guint index)
{
    return ((const Part *)parts->pdata[index])->date;
}

static guint count_before(const GPtrArray *parts, Date date)
{
    guint low = 0;
    for (guint high = parts->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (date_at(parts, middle) < date)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

GPtrArray *parts_between(const GPtrArray *parts, Date first, Date last)
{
    GPtrArray *found = parts_new();
    for (guint i = count_before(parts, first); i < parts->len && date_at(parts, i) <= last; i++)
        g_ptr_array_add(found, part_ref(parts->pdata[i]));
    return found;
}

bool parts_date_is_away(const GPtrArray *parts, Date date)
{
    g_autoptr(GPtrArray) own = parts_between(parts, date, date);
    return parts_are_away(own);
}

GPtrArray *parts_on(const GPtrArray *parts, const Date *dates, size_t n_dates)
{
    GPtrArray *found = parts_new();
    for (size_t i = 0; i < n_dates; i++)
        g_ptr_array_extend_and_steal(found, parts_between(parts, dates[i], dates[i]));
    return found;
}

void parts_replace_date(GPtrArray *parts, Date date, const GPtrArray *replacement)
{
    guint start = count_before(parts, date);
    guint count = count_before(parts, date + 1) - start;
    if (count)
        g_ptr_array_remove_range(parts, start, count);
    for (guint i = 0; i < replacement->len; i++)
        g_ptr_array_insert(parts, (int)(start + i), part_ref(replacement->pdata[i]));
}

GArray *parts_dates(const GPtrArray *parts)
{
    GArray *dates = g_array_new(false, false, sizeof(Date));
    for (guint i = 0; i < parts->len; i++) {
        Date date = date_at(parts, i);
        if (i == 0 || date != date_at(parts, i - 1))
            g_array_append_val(dates, date);
    }
    return dates;
}
