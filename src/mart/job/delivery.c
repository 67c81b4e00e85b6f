#include "mart/job/delivery.h"

#include "base/dates.h"
#include "mart/catalog_sql.h"
#include "mart/feed/day_files.h"
#include "mart/job/wiring.h"
#include "model/names.h"

#include <jansson.h>
#include <stdlib.h>

static void delivery_free(void *data)
{
    Delivery *delivery = data;
    g_clear_pointer(&delivery->dates, g_array_unref);
    g_clear_pointer(&delivery->former, g_array_unref);
    schema_unref(delivery->loaded_as);
    g_free(delivery->original);
    g_free(delivery->recorded);
    g_free(delivery);
}

void deliveries_free(Deliveries *deliveries)
{
    g_hash_table_unref(deliveries->by_name);
    g_ptr_array_unref(deliveries->all);
    g_ptr_array_unref(deliveries->inputs);
    g_free(deliveries);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Deliveries, deliveries_free)

static char *full_name(const char *feed, const char *input)
{
    return g_strconcat(feed, "\n", input, NULL);
}

Delivery *deliveries_get(const Deliveries *deliveries, const char *feed, const char *input)
{
    g_autofree char *name = full_name(feed, input);
    return g_hash_table_lookup(deliveries->by_name, name);
}

static char *fetched_name(const Feed *feed, Date date)
{
    return g_strdup_printf("feed %s (%s, %s)", feed->name, feed->query.source->name, date_text(date).text);
}

Delivery *deliveries_of_date(const Deliveries *deliveries, const Feed *feed, Date date)
{
    g_autofree char *name = feed_is_fetched(feed) ? fetched_name(feed, date) : NULL;
    return name ? deliveries_get(deliveries, feed->name, name) : NULL;
}

void delivery_set_stamp(Delivery *delivery, const char *stamp)
{
    g_free(delivery->input->stamp);
    delivery->input->stamp = g_strdup(stamp);
    delivery->source_rows = input_stamp_size(stamp);
    delivery->answer = ANSWER_GIVEN;
}

bool delivery_may_hold(const Delivery *delivery, Date date)
{
    return delivery->dates ? dates_has(delivery->dates, date)
                           : date >= delivery->first && date <= delivery->last;
}

bool delivery_may_have_held(const Delivery *delivery, Date date)
{
    return !delivery->former || dates_has(delivery->former, date);
}

void delivery_reopen(Delivery *delivery)
{
    delivery->state = DELIVERY_PENDING;
    g_clear_pointer(&delivery->dates, g_array_unref);
    g_clear_pointer(&delivery->recorded, g_free);
    g_clear_pointer(&delivery->loaded_as, schema_unref);
}

/* Only what is stated, so that a feed which states nothing keeps its definition. */
static void append_notation(json_t *parts, const Notation *notation)
{
    json_auto_t *stated = json_pack("{s:s* s:s*}", "encoding", notation->encoding, "sheet", notation->sheet);
    if (notation->decimal)
        json_object_set_new(stated, "decimal", json_stringn(&notation->decimal, 1));
    if (notation->blanks) {
        json_t *blanks = json_array();
        for (guint i = 0; i < notation->blanks->len; i++) {
            const BlankMarker *marker = &g_array_index(notation->blanks, BlankMarker, i);
            json_array_append_new(blanks, json_pack("[s? s]", marker->column, marker->text));
        }
        json_object_set_new(stated, "blanks", blanks);
    }
    if (notation->header) {
        json_t *header = json_array();
        for (guint i = 0; i < notation->header->len; i++)
            json_array_append_new(header, json_string(notation->header->pdata[i]));
        json_object_set_new(stated, "header", header);
    }
    if (json_object_size(stated))
        json_array_append(parts, stated);
}

/* All that decides how an input is read, but for the columns. `from` and `until` matter only if they cut it.
 */
static char *digest_of(const Delivery *delivery, const json_t *wiring, bool is_clipped)
{
    const Feed *feed = delivery->feed;
    json_auto_t *parts = json_pack("[O? O? s? s? i]", json_array_get(wiring, 0), json_array_get(wiring, 1),
                                   feed->reshape, feed->notation.date_format, delivery->input->named);
    append_notation(parts, &feed->notation);
    if (feed_is_fetched(feed))
        json_array_append_new(parts, json_pack("[s? s?]", feed->query.table, feed->query.sql));
    if (is_clipped)
        json_array_append_new(parts, json_pack("[i i]", feed->calendar.from, feed->calendar.until));
    g_autofree char *text = json_dumps(parts, JSON_SORT_KEYS);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
}

/* The digest, and then the wiring that went into it. */
static char *definition_of(const Delivery *delivery)
{
    json_auto_t *wiring = wiring_of_feed(delivery->feed);
    g_autofree char *digest = digest_of(delivery, wiring, delivery->is_clipped);
    g_autofree char *text = json_dumps(wiring, JSON_COMPACT);
    return g_strconcat(digest, text, NULL);
}

/* Sets `is_clipped`. */
static bool has_digest(Delivery *delivery, const json_t *wiring, const char *definition)
{
    g_autofree char *whole = digest_of(delivery, wiring, false);
    g_autofree char *clipped = digest_of(delivery, wiring, true);
    delivery->is_clipped = g_str_has_prefix(definition, clipped);
    return delivery->is_clipped || g_str_has_prefix(definition, whole);
}

/* Whether the columns that were loaded, and are still wanted, would be read the same way today. The wiring of
 * a definition that is only a digest has to be guessed. */
static bool is_read_alike(Delivery *delivery, const char *definition, const Schema *stored,
                          const Schema *wanted)
{
    const char *text = strchr(definition, '[');
    json_auto_t *wiring = text ? json_loads(text, 0, NULL) : wiring_for_schema(delivery->feed, stored);
    if (text)
        return wiring_agrees(wiring, delivery->feed, stored, wanted) &&
               has_digest(delivery, wiring, definition);
    json_auto_t *today = wiring_of_feed(delivery->feed);
    return has_digest(delivery, today, definition) || has_digest(delivery, wiring, definition);
}

/* Events may happen on a day off, though none are waited for. */
static GPtrArray *list_dates(const CubeModel *cube, const Feed *feed, Date first, Date last)
{
    GPtrArray *inputs = g_ptr_array_new_with_free_func((GDestroyNotify)input_free);
    for (Date date = first; date <= last; date++)
        if (cube->kind == CUBE_EVENTS ? calendar_spans(&feed->calendar, date) : feed_is_due(feed, date))
            g_ptr_array_add(inputs, input_to_fetch(fetched_name(feed, date), date));
    return inputs;
}

/* Takes over the inputs. */
static void add_feed(Deliveries *deliveries, const Feed *feed, GPtrArray *inputs)
{
    g_ptr_array_add(deliveries->inputs, inputs);
    for (guint i = 0; i < inputs->len; i++) {
        Delivery *delivery = g_new(Delivery, 1);
        *delivery = (Delivery){
            feed, inputs->pdata[i], DELIVERY_PENDING, .first = DATE_MIN, .last = DATE_MAX, .source_rows = -1};
        if (!feed->files)
            delivery->first = delivery->last = delivery->input->named;
        g_ptr_array_add(deliveries->all, delivery);
        g_hash_table_insert(deliveries->by_name, full_name(feed->name, delivery->input->name), delivery);
    }
}

static GArray *read_dates(const char *text)
{
    GArray *dates = g_array_new(false, false, sizeof(Date));
    for (char *end; *text; text = end) {
        Date date = (Date)g_ascii_strtoll(text, &end, 10);
        if (end == text)
            break;
        g_array_append_val(dates, date);
    }
    return dates;
}

/* A file that was only touched is staged with nothing to publish, which renews its stamp. */
static void compare_record(Delivery *delivery, const Rows *record)
{
    const Input *input = delivery->input;
    const char *stamp = rows_text(record, 4);
    if (input->is_fetched) {
        delivery->recorded = g_strdup(stamp);
        delivery->source_rows = input_stamp_size(stamp);
        delivery->checksum = (uint64_t)rows_integer(record, 5);
        return;
    }
    if (g_str_equal(input->stamp, stamp))
        delivery->state = DELIVERY_LOADED;
    else if (input_stamp_size(input->stamp) == input_stamp_size(stamp) &&
             input_checksum(input, &delivery->checksum, NULL) &&
             delivery->checksum == (uint64_t)rows_integer(record, 5))
        delivery->state = DELIVERY_STAGED;
    else
        return;
    delivery->dates = read_dates(rows_text(record, 6));
}

/* An unchanged file that was loaded with other columns is pending, unless it turns out not to have them. */
static void compare_columns(Delivery *delivery, const Rows *record, Schema *stored, const Schema *wanted)
{
    bool is_served = schema_serves_feeds(stored, wanted);
    if (delivery->input->problem || (!is_served && delivery->input->is_fetched) ||
        !is_read_alike(delivery, rows_text(record, 3), stored, wanted))
        return;
    compare_record(delivery, record);
    if (is_served || delivery->state == DELIVERY_PENDING)
        return;
    delivery_reopen(delivery);
    delivery->loaded_as = schema_ref(stored);
}

static bool is_of_database(const Feed *feed, const char *input)
{
    g_autofree char *any = feed_is_fetched(feed) ? fetched_name(feed, 0) : NULL;
    return any && strlen(any) == strlen(input) && strncmp(any, input, strlen(any) - sizeof(DateText)) == 0;
}

/* The record of a file that has gone is dropped, since another file may take over its dates. Those
 * of a database stay, whichever dates it is asked for. */
static bool compare_records(Deliveries *deliveries, bool reread, GError **error)
{
    Catalog *catalog = deliveries->catalog;
    g_autoptr(GPtrArray) schemas = schemas_load(catalog, error);
    if (!schemas)
        return false;
    g_autoptr(GPtrArray) renamed = schemas_renamed(schemas, deliveries->cube);
    json_auto_t *gone = json_array();
    g_auto(Rows) rows = catalog_rows(
        catalog,
        "SELECT feed, name, schema, definition, stamp, checksum, dates, rowid FROM inputs WHERE cube = ?",
        BIND(TEXT(deliveries->cube->name)));
    while (rows_next(&rows)) {
        Delivery *delivery = deliveries_get(deliveries, rows_text(&rows, 0), rows_text(&rows, 1));
        uint64_t schema = (uint64_t)rows_integer(&rows, 2);
        if (!delivery) {
            const Feed *feed = name_find(deliveries->cube->feeds, rows_text(&rows, 0));
            if (!feed || !is_of_database(feed, rows_text(&rows, 1)))
                json_array_append_new(gone, json_integer(rows_integer(&rows, 7)));
            continue;
        }
        delivery->former = read_dates(rows_text(&rows, 6));
        if (!reread && schema < renamed->len)
            compare_columns(delivery, &rows, renamed->pdata[schema], deliveries->schema);
    }
    g_autofree char *ids = json_dumps(gone, 0);
    return rows_finish(&rows, error) &&
           (json_array_size(gone) == 0 ||
            catalog_run(catalog, "DELETE FROM inputs WHERE rowid IN (SELECT value FROM json_each(?))",
                        BIND(TEXT(ids)), error));
}

Deliveries *deliveries_find(Catalog *catalog, const Model *model, const CubeModel *cube, const Schema *schema,
                            Date first, Date last, bool reread, GError **error)
{
    g_autoptr(Deliveries) deliveries = g_new(Deliveries, 1);
    *deliveries = (Deliveries){catalog,
                               cube,
                               schema,
                               g_ptr_array_new_with_free_func(delivery_free),
                               g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
                               g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    for (guint i = 0; i < cube->feeds->len; i++) {
        const Feed *feed = cube->feeds->pdata[i];
        g_autoptr(DayFiles) snapshots = feed->replica ? day_files_find(model, feed, error) : NULL;
        if (feed->replica && !snapshots)
            return NULL;
        add_feed(deliveries, feed,
                 snapshots     ? day_files_inputs(snapshots, last + 1)
                 : feed->files ? inputs_find(model->folder, feed->files, &feed->notation)
                               : list_dates(cube, feed, first, last));
    }
    return compare_records(deliveries, reread, error) ? g_steal_pointer(&deliveries) : NULL;
}

static bool write_record(const Deliveries *deliveries, const Delivery *delivery, const char *definition,
                         const GArray *held, int64_t schema, GError **error)
{
    g_autoptr(GString) dates = g_string_new(NULL);
    for (guint i = 0; held && i < held->len; i++)
        g_string_append_printf(dates, " %d", g_array_index(held, Date, i));
    return catalog_run(deliveries->catalog,
                       "REPLACE INTO inputs (cube, feed, name, stamp, checksum, definition, schema, dates)"
                       " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                       BIND(TEXT(deliveries->cube->name), TEXT(delivery->feed->name),
                            TEXT(delivery->input->name), TEXT(delivery->input->stamp),
                            INTEGER((int64_t)delivery->checksum), TEXT(definition), INTEGER(schema),
                            TEXT(dates->str)),
                       error);
}

static bool record_unloaded(const Deliveries *deliveries, const Delivery *delivery, const GArray *dates,
                            GError **error)
{
    int64_t schema;
    return schema_store(deliveries->schema, deliveries->catalog, &schema, error) &&
           write_record(deliveries, delivery, "", dates, schema, error);
}

bool deliveries_forget(Deliveries *deliveries, const Delivery *delivery, const GPtrArray *lost,
                       GError **error)
{
    g_autoptr(GArray) dates = parts_dates(lost);
    g_array_append_vals(dates, delivery->dates->data, delivery->dates->len);
    g_array_sort(dates, date_compare);
    return record_unloaded(deliveries, delivery, dates, error);
}

bool deliveries_keep_asking(Deliveries *deliveries, const Delivery *delivery, GError **error)
{
    g_autoptr(GArray) dates = g_array_new(false, false, sizeof(Date));
    g_array_append_val(dates, delivery->first);
    return record_unloaded(deliveries, delivery, dates, error);
}

bool deliveries_record(Deliveries *deliveries, GError **error)
{
    g_autoptr(Transaction) transaction = NULL;
    int64_t schema = 0;
    for (guint i = 0; i < deliveries->all->len; i++) {
        Delivery *delivery = deliveries->all->pdata[i];
        if (delivery->state != DELIVERY_STAGED || delivery->n_open)
            continue;
        if (!transaction) {
            transaction = catalog_begin_write(deliveries->catalog, error);
            if (!transaction || !schema_store(deliveries->schema, deliveries->catalog, &schema, error))
                return false;
        }
        g_autofree char *definition = definition_of(delivery);
        if (!write_record(deliveries, delivery, definition, delivery->dates, schema, error))
            return false;
        delivery->state = DELIVERY_LOADED;
    }
    return !transaction || transaction_commit(transaction, error);
}
