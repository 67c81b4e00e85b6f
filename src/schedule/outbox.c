#include "schedule/outbox.h"

#include "mart/catalog_sql.h"
#include "mart/lock.h"
#include "model/timetable.h"

void outbox_clear(Outbox *outbox)
{
    g_clear_pointer(&outbox->fault, g_free);
}

bool outbox_read(Catalog *catalog, const Model *model, const char *cube, int64_t now, Outbox *outbox,
                 GError **error)
{
    g_auto(Rows) rows = catalog_rows(catalog,
                                     "SELECT count(*), min(tries), max(tried), max(fault) FROM alerts"
                                     " WHERE ?1 & ~sent AND (?2 IS NULL OR cube = ?2)",
                                     BIND(INTEGER(channels_of(model)), TEXT(cube)));
    *outbox = (Outbox){.next_try = NEVER};
    if (rows_next(&rows) && rows_integer(&rows, 0)) {
        int64_t tries = rows_integer(&rows, 1), tried = rows_integer(&rows, 2);
        *outbox = (Outbox){rows_integer(&rows, 0),
                           tries && tried <= now ? tried + back_off(model->alerts.retry_after, tries) : now,
                           g_strdup(rows_text(&rows, 3))};
    }
    return rows_finish(&rows, error);
}

static json_t *load_unsent(Catalog *catalog, Channel channel, int64_t newest, GError **error)
{
    json_auto_t *alerts = json_array();
    g_auto(Rows) rows = catalog_rows(catalog,
                                     "SELECT cube, kind, date(first_date * 86400, 'unixepoch'),"
                                     " date(last_date * 86400, 'unixepoch'), message FROM alerts"
                                     " WHERE ?1 & ~sent AND id <= ?2 ORDER BY id",
                                     BIND(INTEGER(channel), INTEGER(newest)));
    while (rows_next(&rows))
        json_array_append_new(alerts, json_pack("{ssssss?ss?ss}", "cube", rows_text(&rows, 0), "kind",
                                                rows_text(&rows, 1), "first", rows_text(&rows, 2), "last",
                                                rows_text(&rows, 3), "message", rows_text(&rows, 4)));
    return rows_finish(&rows, error) ? json_incref(alerts) : NULL;
}

static bool send_through(Catalog *catalog, const Model *model, Channel channel, int64_t newest,
                         const atomic_bool *abandon, GError **error)
{
    json_auto_t *alerts = load_unsent(catalog, channel, newest, error);
    return alerts && (json_array_size(alerts) == 0 ||
                      (channel_send(model, channel, alerts, abandon, error) &&
                       catalog_run(catalog, "UPDATE alerts SET sent = sent | ?1 WHERE id <= ?2",
                                   BIND(INTEGER(channel), INTEGER(newest)), error)));
}

bool outbox_send(Catalog *catalog, const Model *model, const atomic_bool *abandon, GError **error)
{
    g_autoptr(Lock) lock = lock_alerts(model->home, error);
    int64_t newest;
    if (!lock || !catalog_integer(catalog, "SELECT max(id) FROM alerts", NULL, &newest, error))
        return false;
    unsigned channels = channels_of(model);
    GError *failure = NULL;
    for (unsigned channel = 1; channel <= channels; channel <<= 1)
        if (channels & channel)
            send_through(catalog, model, (Channel)channel, newest, abandon, failure ? NULL : &failure);
    if (!failure)
        return true;
    catalog_run(
        catalog,
        "UPDATE alerts SET tries = tries + 1, tried = unixepoch(), fault = ?3 WHERE ?1 & ~sent AND id <= ?2",
        BIND(INTEGER(channels), INTEGER(newest), TEXT(failure->message)), NULL);
    g_propagate_error(error, failure);
    return false;
}
