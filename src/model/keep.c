#include "model/keep.h"

Date age_limit(Age age, Date today)
{
    if (age.is_forever)
        return DATE_MIN;
    Civil now = date_to_civil(today);
    int month = now.year * 12 + now.month - 1 - age.months;
    Civil then = {month / 12, month % 12 + 1, 1};
    if (!civil_is_valid(then))
        return DATE_MIN;
    then.day = MIN(now.day, days_in_month(then.year, then.month));
    return MAX(date_from_civil(then) - age.days, DATE_MIN);
}

void retention_free(Retention *keep)
{
    const HistorySetting *history = &keep->history;
    char *texts[] = {history->folder, history->bucket,     history->prefix,     history->endpoint,
                     history->region, history->access_key, history->secret_key, history->ca_file};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    g_clear_pointer(&keep->summary_by, g_ptr_array_unref);
    g_free(keep);
}

void trino_setting_free(TrinoSetting *trino)
{
    char *texts[] = {trino->url,     trino->user,    trino->password, trino->token,
                     trino->ca_file, trino->catalog, trino->schema};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    g_free(trino);
}
