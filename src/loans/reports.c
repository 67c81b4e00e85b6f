#include "loans/reports.h"

#include "loans/kinds.h"
#include "model/names.h"
#include "query/request_json.h"

#define KEYS(...) ((const char *const[]){"report", "cube", "to", __VA_ARGS__, NULL})

typedef struct {
    const char *name;
    bool (*answer)(const Inquiry *inquiry, LoanReport *report, GError **error);
    const char *const *keys;
} Kind;

static const Kind kinds[] = {
    {"roll", NULL, KEYS("from", "where", "define", "months")},
};

static const Kind *kind_of(const json_t *request, GError **error)
{
    const char *name = "", *names[G_N_ELEMENTS(kinds) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        names[i] = kinds[i].name;
    int chosen =
        request_text(request, "report", &name, error) ? name_choose("report", name, names, error) : -1;
    if (chosen < 0)
        return NULL;
    g_autofree char *what = g_strdup_printf("the report %s", name);
    return request_check_keys(request, what, kinds[chosen].keys, error) ? &kinds[chosen] : NULL;
}

LoanReport *reports_answer(const Inquiry *inquiry, GError **error)
{
    const Kind *kind = kind_of(inquiry->request, error);
    if (!kind)
        return NULL;
    g_autoptr(LoanReport) report = loan_report_new(kind->name, inquiry->rights->cube);
    bool answered = kind->answer(inquiry, report, error) && budget_check(inquiry->budget, error);
    return answered ? g_steal_pointer(&report) : NULL;
}
