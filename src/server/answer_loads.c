/* The routes that tell what is loaded. */
#include "mart/report.h"
#include "schedule/outlook.h"
#include "server/paging.h"
#include "server/site.h"

Reply answer_freshness(const Visit *visit)
{
    const Model *model = visit->model;
    g_autoptr(GError) error = NULL;
    g_auto(Lease) reader = accounts_reader(gate_accounts(visit->gate));
    int64_t version;
    if (!catalog_version(reader.catalog, &version, &error))
        return reply_error(error);
    json_auto_t *cubes = json_array();
    for (guint i = 0; i < model->cubes->len; i++) {
        g_autoptr(Rights) rights = rights_new(model, model->cubes->pdata[i], visit->visitor->user);
        if (rights_summary(rights).has_grant &&
            json_array_append_new(cubes, report_freshness(reader.catalog, rights->cube->name, &error)) != 0)
            return reply_error(error);
    }
    return reply_document(MHD_HTTP_OK, json_pack("{sIsO}", "version", (json_int_t)version, "cubes", cubes));
}

Reply answer_status(const Visit *visit)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Catalog) catalog = catalog_open(visit->model->home, &error);
    g_autoptr(Table) table = catalog ? outlook_status(catalog, visit->model, NULL, &error) : NULL;
    return table ? reply_table(table) : reply_error(error);
}

Reply answer_dates(const Visit *visit)
{
    g_autoptr(GError) error = NULL;
    json_auto_t *asked = json_pack("{ss*}", "cube", request_parameter(visit->request, "cube"));
    const CubeModel *cube = query_cube(visit->model, asked, &error);
    g_autoptr(Catalog) catalog = cube ? catalog_open(visit->model->home, &error) : NULL;
    g_autoptr(Table) table = catalog ? report_dates(catalog, cube->name, &error) : NULL;
    return table ? reply_table(table) : reply_error(error);
}

Reply answer_batches(const Visit *visit)
{
    const Request *request = visit->request;
    BatchFilter filter = {.cube = request_parameter(request, "cube"),
                          .job = request_parameter(request, "job"),
                          .outcome = request_parameter(request, "outcome"),
                          .completed = request_parameter(request, "completed"),
                          .date = request_parameter(request, "date"),
                          .from = request_parameter(request, "from"),
                          .to = request_parameter(request, "to"),
                          .since = request_parameter(request, "since"),
                          .until = request_parameter(request, "until"),
                          .text = request_parameter(request, "text")};
    g_autoptr(GError) error = NULL;
    g_autoptr(Catalog) catalog = paging_read(request, &filter.before, &filter.limit, &error)
                                     ? catalog_open(visit->model->home, &error)
                                     : NULL;
    g_autoptr(Table) table = catalog ? report_log(catalog, &filter, LOG_WEB, &error) : NULL;
    return table ? reply_table(table) : reply_error(error);
}
