/* The status is sent before the file, so an export that cannot go on breaks its connection, and the client
 * never sees the end of the transfer. */
#include "server/shipment.h"

#include "export/text.h"
#include "export/xlsx.h"
#include "query/marks.h"
#include "server/log.h"
#include "server/site.h"

#include <string.h>
#include <unistd.h>

#define BLOCK_BYTES 65536
#define XLSX_TYPE "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

struct Shipment {
    Site *site;
    Edition *edition;
    Visitor *visitor;
    struct MHD_Connection *connection; /* these two are those of the request in hand */
    size_t *streamed;
    Export *export;
    char *name;    /* of the file */
    GString *text; /* the CSV of the latest chunk */
    size_t sent;   /* of that */
    int workbook;  /* or -1 */
};

void shipment_free(Shipment *shipment)
{
    quota_give_back(shipment->site->exports, shipment->visitor->name, 1);
    if (shipment->workbook >= 0)
        close(shipment->workbook);
    g_string_free(shipment->text, TRUE);
    g_free(shipment->name);
    g_clear_pointer(&shipment->export, export_close);
    visitor_free(shipment->visitor);
    edition_unref(shipment->edition);
    g_free(shipment);
}

static bool have_same_rights(const User *a, const User *b)
{
    return g_strv_equal((const char **)a->roles, (const char **)b->roles) &&
           json_equal(a->attributes, b->attributes);
}

static bool check_rights(const Shipment *shipment, GError **error)
{
    g_autoptr(Edition) edition = editions_take(shipment->site->editions, shipment->site->gate, error);
    if (!edition)
        return false;
    if (edition != shipment->edition)
        return error_set(error, DAYBOOK_ERROR_DENIED, "the model has changed");
    g_autoptr(User) user = gate_readmit(shipment->site->gate, edition->model, shipment->visitor);
    return (user && have_same_rights(user, shipment->visitor->user)) ||
           error_set(error, DAYBOOK_ERROR_DENIED, "the rights of %s have changed or ended",
                     shipment->visitor->name);
}

static bool may_go_on(void *data, GError **error)
{
    const Shipment *shipment = data;
    return client_has_gone(shipment->connection)
               ? error_set(error, DAYBOOK_ERROR_CANCELLED, "the client has gone")
               : check_rights(shipment, error);
}

static Budget *new_budget(void *data)
{
    const Shipment *shipment = data;
    return site_pivot_budget(shipment->site, shipment->edition->model, shipment->connection);
}

static char *file_name_of(const Export *export, const char *table, bool is_workbook)
{
    GString *name = g_string_new(export->cube->name);
    if (export->report)
        g_string_append_printf(name, "-%s%s%s", export->report->name, table ? "-" : "", table ? table : "");
    if (is_workbook && export->dates->len)
        g_string_append_printf(name, "-%s",
                               date_text(g_array_index(export->dates, Date, export->dates->len - 1)).text);
    return g_string_free(g_string_append(name, is_workbook ? ".xlsx" : ".csv"), FALSE);
}

static bool record_export(const Visit *visit, const json_t *request, const Export *export, GError **error)
{
    const LoanReport *report = export->report;
    return (!report || !report->is_followed || record_report(visit, request, report, error)) &&
           record_query(visit, AUDIT_EXPORT, request, export->first ? export->first->dates : export->dates,
                        export->count, error);
}

Shipment *shipment_prepare(const Visit *visit, const json_t *request, ShipmentFormat format,
                           const char *table, GError **error)
{
    g_autoptr(Shipment) shipment = g_new(Shipment, 1);
    *shipment = (Shipment){.site = visit->site,
                           .edition = edition_ref(visit->edition),
                           .visitor = visitor_copy(visit->visitor),
                           .connection = visit->request->connection,
                           .text = g_string_new(format == SHIP_CSV_FOR_EXCEL ? "\uFEFF" : ""),
                           .workbook = -1};
    Recipient recipient = {{.user = shipment->visitor->user, .is_export = true, .queue = visit->site->queue},
                           shipment->visitor->name,
                           new_budget,
                           may_go_on,
                           shipment};
    Export *export = shipment->export = export_open(visit->engine, request, &recipient, error);
    if (!export || (table && !export_choose_table(export, table, error)) ||
        (format == SHIP_XLSX && !xlsx_check_size(export, error)) ||
        !record_export(visit, request, export, error))
        return NULL;
    shipment->name = file_name_of(export, table, format == SHIP_XLSX);
    if (format != SHIP_XLSX)
        export_append_csv(shipment->text, export);
    else if ((shipment->workbook = xlsx_build(export, error)) < 0)
        return NULL;
    export_drop_rows(export);
    return g_steal_pointer(&shipment);
}

json_t *shipment_to_json(const Shipment *shipment)
{
    const Export *export = shipment->export;
    return json_pack("{sIsoso*so*}", "rows", (json_int_t) export->count, "dates",
                     dates_span_to_json(export->dates), "narrowed", export->is_narrowed ? json_true() : NULL,
                     "marks", marks_to_json(export->marks));
}

static void add_mark_count(Reply reply, const char *header, size_t count)
{
    g_autofree char *text = g_strdup_printf("%zu", count);
    if (count)
        reply_with_header(reply, header, text);
}

static ssize_t break_off(const GError *error)
{
    log_error("an export was broken off", error);
    return MHD_CONTENT_READER_END_WITH_ERROR;
}

/* A slow client takes long over one chunk, so its rights are checked for each block. */
static ssize_t read_csv(void *data, G_GNUC_UNUSED uint64_t position, char *block, size_t room)
{
    Shipment *shipment = data;
    g_autoptr(GError) error = NULL;
    if (shipment->sent == shipment->text->len) {
        if (export_is_at_end(shipment->export))
            return MHD_CONTENT_READER_END_OF_STREAM;
        if (!export_advance(shipment->export, &error))
            return break_off(error);
        export_append_csv(g_string_truncate(shipment->text, 0), shipment->export);
        shipment->sent = 0;
    }
    if (!check_rights(shipment, &error))
        return break_off(error);
    size_t size = MIN(room, shipment->text->len - shipment->sent);
    memcpy(block, shipment->text->str + shipment->sent, size);
    shipment->sent += size;
    *shipment->streamed += size;
    return (ssize_t)size;
}

static ssize_t read_workbook(void *data, uint64_t position, char *block, size_t room)
{
    const Shipment *shipment = data;
    g_autoptr(GError) error = NULL;
    if (!check_rights(shipment, &error))
        return break_off(error);
    ssize_t size = pread(shipment->workbook, block, room, (off_t)position);
    if (size <= 0) {
        error_from_errno(&error, "read", "the workbook");
        return break_off(error);
    }
    *shipment->streamed += (size_t)size;
    return size;
}

Reply shipment_send(Shipment *shipment, const Visit *visit, bool is_named)
{
    shipment->connection = visit->request->connection;
    shipment->streamed = visit->streamed;
    bool is_workbook = shipment->workbook >= 0;
    uint64_t size = is_workbook ? (uint64_t)lseek(shipment->workbook, 0, SEEK_END) : MHD_SIZE_UNKNOWN;
    Reply reply = {.status = MHD_HTTP_OK,
                   .response = MHD_create_response_from_callback(
                       size, BLOCK_BYTES, is_workbook ? read_workbook : read_csv, shipment,
                       (MHD_ContentReaderFreeCallback)shipment_free)};
    g_autofree char *rows = g_strdup_printf("%" G_GINT64_FORMAT, shipment->export->count);
    g_autofree char *disposition = g_strdup_printf("attachment; filename=\"%s\"", shipment->name);
    reply_with_header(reply, "Content-Type", is_workbook ? XLSX_TYPE : "text/csv; charset=utf-8");
    reply_with_header(reply, "Content-Disposition", is_named ? disposition : "attachment");
    reply_with_header(reply, "Daybook-Rows", rows);
    if (shipment->export->is_narrowed)
        reply_with_header(reply, "Daybook-Narrowed", "true");
    add_mark_count(reply, "Daybook-Restated", marks_count(shipment->export->marks, false));
    add_mark_count(reply, "Daybook-Carried", marks_count(shipment->export->marks, true));
    /* Else nginx takes the whole export onto its disk, where a revoked right no longer stops it. */
    return reply_with_header(reply, "X-Accel-Buffering", "no");
}
