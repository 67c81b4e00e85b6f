#include "loans/survey.h"

#include "model/names.h"
#include "query/request_json.h"

#include <string.h>

static bool check_named(const Survey *survey, const LoanPart *parts, size_t n, GError **error)
{
    const CubeModel *cube = survey->rights->cube;
    g_autoptr(GString) missing = g_string_new(NULL);
    for (size_t i = 0; i < n; i++)
        if (!cube->loans || !cube->loans->fields[parts[i]])
            g_string_append_printf(missing, "%s`%s`", missing->len ? ", " : "", loan_part_name(parts[i]));
    if (cube->loans && !missing->len)
        return true;
    error_set(error, DAYBOOK_ERROR_QUERY, "the report %s needs %s%s`loans:` in cube %s",
              json_string_value(json_object_get(survey->request, "report")), missing->str,
              missing->len ? " under " : "", cube->name);
    return error_hint(error,
                      "in daybook.yaml, say which field plays each part: loans: {dpd: days_late, ...}");
}

bool survey_check_shown(const Survey *survey, const Field *field, GError **error)
{
    if (rights_show_field(survey->rights, field))
        return true;
    error_set(error, DAYBOOK_ERROR_DENIED, "your roles do not show the field %s, which this report needs",
              quoted(field->name).text);
    return error_hint(error, "ask an administrator for a role that shows it");
}

const Loans *survey_loans(const Survey *survey, const LoanPart *parts, size_t n, GError **error)
{
    const Loans *loans = survey->rights->cube->loans;
    if (loans && loans->fault) {
        error_set(error, DAYBOOK_ERROR_QUERY, "%s", loans->fault->message);
        error_hint(error, "correct `loans:` in daybook.yaml; a derived column can convert a field");
        return NULL;
    }
    if (!check_named(survey, parts, n, error) || !loans)
        return NULL;
    for (size_t i = 0; i < n; i++)
        if (!survey_check_shown(survey, loans->fields[parts[i]], error))
            return NULL;
    return loans;
}

bool survey_check_snapshots(const Survey *survey, GError **error)
{
    const CubeModel *cube = survey->rights->cube;
    if (cube->kind == CUBE_SNAPSHOTS)
        return true;
    error_set(error, DAYBOOK_ERROR_QUERY, "cube %s holds events, which have no history", cube->name);
    return error_hint(error, "list them with a query");
}

const Field *survey_part(const Survey *survey, LoanPart part)
{
    const Loans *loans = survey->rights->cube->loans;
    const Field *field = loans ? loans->fields[part] : NULL;
    return field && rights_show_field(survey->rights, field) ? field : NULL;
}

bool survey_role_hides(const Survey *survey, const Grant *only, const Field *field)
{
    const GPtrArray *grants = survey->rights->grants;
    for (guint i = 0; grants && i < grants->len; i++) {
        const Grant *grant = grants->pdata[i];
        if ((!only || grant == only) && g_hash_table_contains(grant->hidden, field))
            return true;
    }
    return false;
}

bool survey_hint_restore(GError **error)
{
    bool is_archived = error && g_error_matches(*error, DAYBOOK_ERROR, DAYBOOK_ERROR_ARCHIVED);
    g_autofree char *restore =
        is_archived ? g_strdup(strstr(error_get_hint(*error), "run `daybook restore")) : NULL;
    return restore && error_hint(error, "%s", restore);
}

bool survey_check_day(const Survey *survey, Date date, DayNeed need, GError **error)
{
    const CubeModel *cube = survey->rights->cube;
    if (need == DAY_ANY || (need == DAY_RECORDED && survey_has_gap(survey, date, date)))
        return true;
    if (!coverage_check_rows(survey->coverage, cube, date, error))
        return need != DAY_IN_STORE && survey_hint_restore(error);
    return dates_check_loaded(survey->loaded, date, cube->name, error);
}

bool survey_date(const Survey *survey, const char *key, DayNeed need, Date *date, GError **error)
{
    const char *text = NULL;
    if (!request_text(survey->request, key, &text, error))
        return false;
    if (text && !date_parse(text, strlen(text), date)) {
        error_set(error, DAYBOOK_ERROR_QUERY, "\"%s\" takes a date, not %s", key, quoted(text).text);
        return error_hint(error, "write it like 2026-11-30");
    }
    return !text || survey_check_day(survey, *date, need, error);
}

bool survey_to(const Survey *survey, DayNeed need, Date *to, GError **error)
{
    const CubeModel *cube = survey->rights->cube;
    GArray *loaded = (GArray *)survey->loaded;
    g_autoptr(GArray) all = loaded->len ? g_array_ref(loaded) : coverage_all_dates(survey->coverage);
    if (!all->len) {
        error_set(error, DAYBOOK_ERROR_QUERY, "cube %s has no dates yet", cube->name);
        return error_hint(error, "run `daybook refresh`");
    }
    *to = g_array_index(all, Date, all->len - 1);
    return (loaded->len || survey_check_day(survey, *to, need == DAY_RECORDED ? DAY_IN_CUBE : need, error)) &&
           survey_date(survey, "to", need, to, error);
}

static guint count_between(const GArray *dates, Date first, Date last)
{
    return dates && first <= last ? dates_through(dates, last) - dates_through(dates, first - 1) : 0;
}

bool survey_has_gap(const Survey *survey, Date first, Date last)
{
    const Coverage *coverage = survey->coverage;
    first = MAX(first, coverage->horizons.purged);
    return count_between(coverage->known, first, last) + count_between(coverage->expired, first, last) >
           count_between(coverage->detailed, first, last);
}

bool survey_check_recorded(const Survey *survey, Date first, Date last, GError **error)
{
    g_autoptr(GArray) dates = coverage_all_dates(survey->coverage);
    first = MAX(first, survey->coverage->horizons.purged);
    for (guint i = dates_through(dates, first - 1); i < dates_through(dates, last); i++)
        if (!manifest_find(survey->cube->manifest, g_array_index(dates, Date, i)))
            return cube_not_built(survey->cube, g_array_index(dates, Date, i), error);
    return true;
}

Result *survey_run(const Survey *survey, const Query *query, GError **error)
{
    return survey->run ? survey->run(survey->runner, query, survey->budget, error)
                       : cube_run(survey->cube, query, survey->budget, error);
}

Result *survey_ask(const Survey *survey, const json_t *query, GError **error)
{
    g_autoptr(Query) parsed = query_parse(survey->rights, query, survey->loaded, error);
    return parsed ? survey_run(survey, parsed, error) : NULL;
}
