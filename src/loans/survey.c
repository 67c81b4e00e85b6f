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

bool survey_date(const Survey *survey, const char *key, bool is_loaded, Date *date, GError **error)
{
    const char *text = NULL;
    if (!request_text(survey->request, key, &text, error))
        return false;
    if (text && !date_parse(text, strlen(text), date)) {
        error_set(error, DAYBOOK_ERROR_QUERY, "\"%s\" takes a date, not %s", key, quoted(text).text);
        return error_hint(error, "write it like 2026-11-30");
    }
    return !text || !is_loaded ||
           dates_check_loaded(survey->loaded, *date, survey->rights->cube->name, error);
}

bool survey_to(const Survey *survey, Date *to, GError **error)
{
    if (!survey->loaded->len) {
        error_set(error, DAYBOOK_ERROR_QUERY, "cube %s has no dates yet", survey->rights->cube->name);
        return error_hint(error, "run `daybook refresh`");
    }
    *to = g_array_index(survey->loaded, Date, survey->loaded->len - 1);
    return survey_date(survey, "to", true, to, error);
}

Result *survey_ask(const Survey *survey, const json_t *query, GError **error)
{
    g_autoptr(Query) parsed = query_parse(survey->rights, query, survey->loaded, error);
    return parsed ? cube_run(survey->cube, parsed, survey->budget, error) : NULL;
}
