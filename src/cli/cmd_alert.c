#include "cli/command.h"
#include "schedule/alerts.h"
#include "schedule/outbox.h"

#include "schedule/replica_alerts.h"

static bool send_test(const Model *model, GError **error)
{
    json_auto_t *alerts = json_pack("[{snsssnsnss}]", "cube", "kind", "test", "first", "last", "message",
                                    "daybook's alerts arrive here");
    bool clean = true;
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned channel = 1; channel <= channels_of(model); channel <<= 1) {
        g_autoptr(GError) failure = NULL;
        if (!(channels_of(model) & channel))
            continue;
        if (channel_send(model, (Channel)channel, alerts, NULL, &failure))
            g_string_append_printf(text, "the %s took the test alert\n",
                                   channel == CHANNEL_WEBHOOK ? "webhook" : "command");
        else
            print_error(failure);
        clean &= !failure;
    }
    return print_text(text, error) && clean;
}

bool raise_alerts(const Model *model, const CubeModel *only, unsigned kinds, int64_t *count, GError **error)
{
    *count = 0;
    if (!alerts_are_set(&model->alerts))
        return true;
    g_autoptr(Catalog) catalog = catalog_open(model->home, error);
    if (!catalog)
        return false;
    for (guint i = 0; i < model->cubes->len; i++) {
        const CubeModel *cube = model->cubes->pdata[i];
        if ((!only || cube == only) && !alerts_review(catalog, model, cube, kinds, instant_now(), error))
            return false;
    }
    for (guint i = 0; kinds && !only && i < model->replicas->len; i++)
        if (!replica_alerts_review(catalog, model, model->replicas->pdata[i], NULL, error))
            return false;
    g_auto(Outbox) outbox = {0};
    if (kinds && !outbox_read(catalog, model, NULL, instant_now(), &outbox, error))
        return false;
    *count = outbox.count;
    return !outbox.count || outbox_send(catalog, model, NULL, error) ||
           error_hint(
               error,
               "the alert is kept: `daybook alert` sends it again, as does a server or a refresh from cron");
}

bool cmd_alert(Call *call, GError **error)
{
    gboolean test = false;
    const GOptionEntry entries[] = {
        {"test", 0, 0, G_OPTION_ARG_NONE, &test, "Send a test alert instead", NULL}, G_OPTION_ENTRY_NULL};
    if (!call_parse(call, entries, 0, 0, error))
        return false;
    g_autoptr(Model) model = model_read(call->folder, error);
    if (!model)
        return false;
    if (!alerts_are_set(&model->alerts)) {
        error_set(error, DAYBOOK_ERROR_MODEL, "daybook.yaml names nowhere to send alerts");
        return error_hint(error, "add `alerts:` with a `webhook` or a `command`");
    }
    if (test)
        return send_test(model, error);
    int64_t count;
    if (!raise_alerts(model, NULL, ALERT_ANY, &count, error))
        return false;
    return count ? print_line(error, "%" G_GINT64_FORMAT " %s sent", count, count == 1 ? "alert" : "alerts")
                 : print_line(error, "nothing new to alert");
}
