#include "mart/withdraw.h"

#include "mart/job/reversal.h"

static bool plan_withdrawal(Reversal *reversal, const WithdrawOptions *options, GError **error)
{
    Date frozen_before = reversal->job->frozen_before;
    g_autoptr(GPtrArray) parts = parts_between(reversal->parts, options->from, options->to);
    g_autoptr(GArray) dates = parts_dates(parts);
    if (dates->len == 0)
        return reversal_refuse(reversal, error, "`daybook status` shows the dates that are",
                               "no date from %s to %s is loaded", date_text(options->from).text,
                               date_text(options->to).text);
    if (g_array_index(dates, Date, 0) < frozen_before)
        return reversal_refuse(reversal, error, "give a later --from",
                               "the summaries of the dates before %s can no longer be made again",
                               date_text(frozen_before).text);
    for (guint i = 0; i < dates->len; i++) {
        Change change = {.date = g_array_index(dates, Date, i), .parts = parts_new()};
        g_array_append_val(reversal->changes, change);
        parts_replace_date(reversal->parts, change.date, change.parts);
    }
    return true;
}

static char *describe_plan(const Reversal *reversal)
{
    const GArray *changes = reversal->changes;
    int64_t rows = parts_rows(publisher_parts(reversal->job->publisher)) - parts_rows(reversal->parts);
    guint n_followers = 0;
    for (guint i = 0; i < changes->len; i++)
        n_followers += g_array_index(changes, Change, i).is_follower;
    GString *line = g_string_new(NULL);
    g_string_printf(line, "%s: would withdraw %u %s and %" G_GINT64_FORMAT " %s, from %s to %s",
                    reversal->job->cube->name, changes->len, changes->len == 1 ? "date" : "dates", rows,
                    rows == 1 ? "row" : "rows", date_text(g_array_index(changes, Change, 0).date).text,
                    date_text(g_array_index(changes, Change, changes->len - 1).date).text);
    if (n_followers)
        g_string_append_printf(line, "; %u of those as days off that carry the rows", n_followers);
    return g_string_free(line, false);
}

char *withdraw_dates(const Model *model, const CubeModel *cube, const WithdrawOptions *options,
                     GError **error)
{
    g_auto(Reversal) reversal = {.undoing = {.withdrawer = options->actor},
                                 .title = g_strdup_printf("withdraw from %s", cube->name),
                                 .options = {.stop = options->stop, .accept = options->accept}};
    if (!reversal_open(&reversal, model, cube, error) || !reversal_check_model(&reversal, error) ||
        !plan_withdrawal(&reversal, options, error) || !reversal_complete(&reversal, error))
        return NULL;
    return options->is_dry_run ? describe_plan(&reversal) : reversal_publish(&reversal, error);
}
