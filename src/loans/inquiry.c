#include "loans/inquiry.h"

#include "model/names.h"
#include "query/request_json.h"

#include <string.h>

static bool check_named(const Inquiry *inquiry, const LoanPart *parts, size_t n, GError **error)
{
    const CubeModel *cube = inquiry->rights->cube;
    g_autoptr(GString) missing = g_string_new(NULL);
    for (size_t i = 0; i < n; i++)
        if (!cube->loans || !cube->loans->fields[parts[i]])
            g_string_append_printf(missing, "%s`%s`", missing->len ? ", " : "", loan_part_name(parts[i]));
    if (cube->loans && !missing->len)
        return true;
    error_set(error, DAYBOOK_ERROR_QUERY, "the report %s needs %s%s`loans:` in cube %s",
              json_string_value(json_object_get(inquiry->request, "report")), missing->str,
              missing->len ? " under " : "", cube->name);
    return error_hint(error,
                      "in daybook.yaml, say which field plays each part: loans: {dpd: days_late, ...}");
}

const Loans *inquiry_loans(const Inquiry *inquiry, const LoanPart *parts, size_t n, GError **error)
{
    const Loans *loans = inquiry->rights->cube->loans;
    if (loans && loans->fault) {
        error_set(error, DAYBOOK_ERROR_QUERY, "%s", loans->fault->message);
        error_hint(error, "correct `loans:` in daybook.yaml; a derived column can convert a field");
        return NULL;
    }
    if (!check_named(inquiry, parts, n, error))
        return NULL;
    for (size_t i = 0; i < n; i++) {
        if (inquiry_part(inquiry, parts[i]))
            continue;
        error_set(error, DAYBOOK_ERROR_DENIED, "your roles do not show the field %s, which this report needs",
                  quoted(loans->fields[parts[i]]->name).text);
        error_hint(error, "ask an administrator for a role that shows it");
        return NULL;
    }
    return loans;
}

const Field *inquiry_part(const Inquiry *inquiry, LoanPart part)
{
    const Loans *loans = inquiry->rights->cube->loans;
    const Field *field = loans ? loans->fields[part] : NULL;
    return field && rights_show_field(inquiry->rights, field) ? field : NULL;
}

bool inquiry_date(const Inquiry *inquiry, const char *key, bool is_loaded, Date *date, GError **error)
{
    const char *text = NULL;
    if (!request_text(inquiry->request, key, &text, error))
        return false;
    if (text && !date_parse(text, strlen(text), date)) {
        error_set(error, DAYBOOK_ERROR_QUERY, "\"%s\" takes a date, not %s", key, quoted(text).text);
        return error_hint(error, "write it like 2026-11-30");
    }
    return !text || !is_loaded ||
           dates_check_loaded(inquiry->loaded, *date, inquiry->rights->cube->name, error);
}

bool inquiry_to(const Inquiry *inquiry, Date *to, GError **error)
{
    if (!inquiry->loaded->len) {
        error_set(error, DAYBOOK_ERROR_QUERY, "cube %s has no dates yet", inquiry->rights->cube->name);
        return error_hint(error, "run `daybook refresh`");
    }
    *to = g_array_index(inquiry->loaded, Date, inquiry->loaded->len - 1);
    return inquiry_date(inquiry, "to", true, to, error);
}

Result *inquiry_ask(const Inquiry *inquiry, const json_t *query, GError **error)
{
    g_autoptr(Query) parsed = query_parse(inquiry->rights, query, inquiry->loaded, error);
    return parsed ? cube_run(inquiry->cube, parsed, inquiry->budget, error) : NULL;
}
