#include "server/recording.h"

#include "export/export.h"

bool record_query(const Visit *visit, AuditAction action, const json_t *query, const GArray *dates,
                  int64_t rows, GError **error)
{
    const CubeModel *cube = query_cube(visit->model, query, error);
    return cube && gate_record(visit->gate, visit->visitor, action, cube->name,
                               request_audit_detail(query, dates, rows), error);
}

static json_t *without_paging(const json_t *query)
{
    static const char *const keys[] = {"offset", "limit", "order", "skip", "window", "version"};
    json_t *list = json_copy((json_t *)query);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        json_object_del(list, keys[i]);
    return list;
}

bool record_drill(const Visit *visit, const json_t *query, const GArray *dates, int64_t rows, GError **error)
{
    const CubeModel *cube = query_cube(visit->model, query, error);
    json_auto_t *list = without_paging(query);
    return cube && gate_record_once(visit->gate, visit->visitor, AUDIT_DRILL_THROUGH, cube->name,
                                    request_audit_detail(list, dates, rows), error);
}

bool record_report(const Visit *visit, const json_t *request, const LoanReport *report, GError **error)
{
    if (report->is_followed)
        return gate_record(visit->gate, visit->visitor, AUDIT_FOLLOW, report->cube->name,
                           report_audit_detail(request, report), error);
    json_auto_t *whole = without_paging(request);
    return !report->is_detail ||
           gate_record_once(visit->gate, visit->visitor, AUDIT_DRILL_THROUGH, report->cube->name,
                            report_audit_detail(whole, report), error);
}
