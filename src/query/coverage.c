#include "query/coverage.h"

#include "base/dates.h"
#include "model/names.h"
#include "query/request_json.h"

bool store_of_request(const json_t *request, StoreKind *store, GError **error)
{
    static const char *const choices[] = {"current", "history", "both", NULL};
    const char *name = choices[STORE_CURRENT];
    int chosen =
        request_text(request, "store", &name, error) ? name_choose("store", name, choices, error) : -1;
    *store = (StoreKind)MAX(chosen, 0);
    return chosen >= 0;
}

GArray *coverage_all_dates(const Coverage *coverage)
{
    GArray *dates = g_array_copy((GArray *)coverage->known);
    if (coverage->expired && coverage->expired->len)
        g_array_sort(g_array_append_vals(dates, coverage->expired->data, coverage->expired->len),
                     date_compare);
    return dates;
}

bool coverage_is_gone(const Coverage *coverage, Date date)
{
    return !dates_has(coverage->detailed, date) &&
           (dates_has(coverage->known, date) || dates_has(coverage->expired, date));
}

bool coverage_refuse(const Coverage *coverage, const CubeModel *cube, Date first, Date last,
                     const char *cause, const char *other_way, GError **error)
{
    if (first < coverage->horizons.purged) {
        error_set(error, DAYBOOK_ERROR_QUERY, "%s, and the rows before %s were purged", cause,
                  date_text(coverage->horizons.purged).text);
        return error_hint(error, "%s", other_way ? other_way : "ask for later dates");
    }
    error_set(error, DAYBOOK_ERROR_ARCHIVED, "%s", cause);
    return error_hint(
        error,
        "ask with \"store\": \"both\" (--store both), or run `daybook restore %s --from %s --to %s`%s%s",
        cube->name, date_text(first).text, date_text(last).text, other_way ? "; or " : "",
        other_way ? other_way : "");
}

bool coverage_check_rows(const Coverage *coverage, const CubeModel *cube, Date date, GError **error)
{
    if (!coverage_is_gone(coverage, date))
        return true;
    g_autofree char *cause = g_strdup_printf("the rows of %s are archived", date_text(date).text);
    return coverage_refuse(coverage, cube, date, date, cause, NULL, error);
}

static json_t *beginning(Date date)
{
    return date == DATE_MIN ? NULL : json_string(date_text(date).text);
}

json_t *horizons_to_json(Horizons horizons)
{
    if (horizons.days == DATE_MIN)
        return NULL;
    return json_pack("{so so* so*}", "days", beginning(horizons.days), "months", beginning(horizons.months),
                     "years", beginning(horizons.years));
}

char *horizons_sentence(Horizons horizons)
{
    const struct {
        const char *name;
        Date from, until;
    } grains[] = {{"months", horizons.months, horizons.days}, {"years", horizons.years, horizons.months}};
    GString *text = g_string_new(NULL);
    g_string_printf(text, "days are kept from %s", date_text(horizons.days).text);
    for (size_t i = 0; i < G_N_ELEMENTS(grains); i++) {
        if (grains[i].from == grains[i].until)
            continue;
        if (grains[i].from == DATE_MIN)
            g_string_append_printf(text, ", and only %s before that", grains[i].name);
        else
            g_string_append_printf(text, ", %s from %s", grains[i].name, date_text(grains[i].from).text);
    }
    if (horizons.years != DATE_MIN)
        g_string_append(text, ", and earlier dates are left out");
    return g_string_free(text, false);
}
