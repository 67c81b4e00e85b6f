/* POST /api/v1/export, and GET /api/v1/export/{id}. */
#include "server/site.h"

static Reply refuse_old_http(void)
{
    return reply_refusal(MHD_HTTP_HTTP_VERSION_NOT_SUPPORTED,
                         "over HTTP/1.0 a broken export would look complete",
                         "use HTTP/1.1; in nginx, set `proxy_http_version 1.1`");
}

static Reply reply_download(const Visit *visit, Shipment *shipment)
{
    json_t *download = shipment_to_json(shipment);
    Secret id = downloads_add(visit->site->downloads, visit->visitor, shipment);
    json_object_set_new(download, "id", json_string(id.text));
    return reply_document(MHD_HTTP_ACCEPTED, download);
}

Reply answer_export(const Visit *visit)
{
    const Request *request = visit->request;
    if (g_str_equal(request->version, MHD_HTTP_VERSION_1_0))
        return refuse_old_http();
    const char *format = request_parameter(request, "format");
    bool is_workbook = g_strcmp0(format, "xlsx") == 0;
    if (format && !is_workbook && !g_str_equal(format, "csv"))
        return reply_refusal(MHD_HTTP_BAD_REQUEST, "an export has no such format", "use format=csv or xlsx");
    const char *table = request_parameter(request, "table");
    if (table && is_workbook)
        return reply_refusal(MHD_HTTP_BAD_REQUEST, "a workbook holds all of a report's tables",
                             "leave out `table`, or use format=csv");
    bool is_download = g_strcmp0(request_parameter(request, "download"), "true") == 0;

    g_autoptr(GError) error = NULL;
    json_auto_t *asked = query_read_json(request->body->str, request->body->len, &error);
    if (!asked)
        return reply_error(error);
    if (!quota_take(visit->site->exports, visit->visitor->name, 1))
        return reply_refusal(MHD_HTTP_TOO_MANY_REQUESTS, "too many exports are running",
                             "wait for one of them to end");
    ShipmentFormat csv = is_download ? SHIP_CSV_FOR_EXCEL : SHIP_CSV;
    Shipment *shipment = shipment_prepare(visit, asked, is_workbook ? SHIP_XLSX : csv, table, &error);
    if (!shipment)
        return reply_error(error);
    return is_download ? reply_download(visit, shipment) : shipment_send(shipment, visit, true);
}

Reply answer_download(const Visit *visit)
{
    if (g_str_equal(visit->request->version, MHD_HTTP_VERSION_1_0))
        return refuse_old_http();
    Shipment *shipment = downloads_take(visit->site->downloads, visit->visitor, visit->argument);
    return shipment ? shipment_send(shipment, visit, false)
                    : reply_refusal(MHD_HTTP_NOT_FOUND, "no such export waits for you", "export it again");
}
