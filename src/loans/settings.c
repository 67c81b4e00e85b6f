#include "loans/settings.h"

#include "model/names.h"
#include "query/request_json.h"

bool setting_count(const Survey *survey, LoanReport *report, const char *key, size_t most, size_t *count,
                   GError **error)
{
    if (!request_count(survey->request, key, most, count, error))
        return false;
    json_object_set_new(report->settings, key, json_integer((json_int_t)*count));
    return true;
}

bool setting_name(const Survey *survey, LoanReport *report, const char *key, const char **name,
                  GError **error)
{
    if (!request_text(survey->request, key, name, error))
        return false;
    if (*name)
        json_object_set_new(report->settings, key, json_string(*name));
    return true;
}

bool setting_choice(const Survey *survey, LoanReport *report, const char *key, const char *const *choices,
                    int *chosen, GError **error)
{
    const char *name = choices[0];
    g_autofree char *what = g_strdup_printf("value of \"%s\"", key);
    return setting_name(survey, report, key, &name, error) &&
           (*chosen = name_choose(what, name, choices, error)) >= 0;
}

static bool check_order(const LoanReport *report, bool may_be_equal, GError **error)
{
    if (report->from < report->to + may_be_equal)
        return true;
    error_set(error, DAYBOOK_ERROR_QUERY, "\"from\", %s, is %s the report's date, %s",
              date_text(report->from).text, may_be_equal ? "after" : "not before",
              date_text(report->to).text);
    return error_hint(error, "choose an earlier `from`, or a later `to`");
}

bool setting_earlier_date(const Survey *survey, LoanReport *report, FromDefault otherwise, GError **error)
{
    /* A month back may be any date that has rows, but the date before is one particular date. */
    bool has_choice = otherwise == FROM_MONTH_BEFORE && dates_through(survey->loaded, report->to - 1);
    g_autoptr(GArray) loaded =
        has_choice ? g_array_copy((GArray *)survey->loaded) : coverage_all_dates(survey->coverage);
    if (!dates_through(loaded, report->to - 1) && !request_get(survey->request, "from")) {
        error_set(error, DAYBOOK_ERROR_QUERY, "this report compares two dates, and none before %s is loaded",
                  date_text(report->to).text);
        return error_hint(error, "choose a later `to`, or load another date");
    }
    OtherDate step = {.days = -1, .months = otherwise == FROM_MONTH_BEFORE ? -1 : 0};
    report->has_from = true;
    report->from =
        g_array_index(loaded, Date, MAX(dates_through(loaded, other_date_step(&step, report->to)), 1) - 1);
    return survey_date(survey, "from", DAY_ANY, &report->from, error) &&
           survey_check_day(survey, report->from, DAY_IN_CUBE, error) && check_order(report, false, error);
}

bool setting_first_day(const Survey *survey, LoanReport *report, GError **error)
{
    report->has_from = request_get(survey->request, "from") != NULL;
    report->from = DATE_MIN;
    return survey_date(survey, "from", DAY_ANY, &report->from, error) && check_order(report, true, error);
}

bool setting_story_dates(const Survey *survey, LoanReport *report, GError **error)
{
    if (survey->coverage->store == STORE_HISTORY) {
        error_set(error, DAYBOOK_ERROR_QUERY, "the report %s cannot read the history store alone",
                  report->name);
        return error_hint(error, "ask with \"store\": \"both\" (--store both)");
    }
    if (!setting_name(survey, report, "store", &(const char *){NULL}, error) ||
        !survey_to(survey, DAY_IN_STORE, &report->to, error))
        return false;
    if (survey_has_gap(survey, DATE_MIN, report->to)) {
        report->horizons = survey->coverage->horizons;
        loan_report_note(
            report, "Some days before %s are archived, and are left out.%s The history store has every day.",
            date_text(report->horizons.days).text,
            survey->rights->cube->loans ? " Contracts, arrears and payments may lie within them, so the "
                                          "worst days past due may be higher."
                                        : "");
    }
    return true;
}
