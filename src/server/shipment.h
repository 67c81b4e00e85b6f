/* An export on its way to a client. It goes on after its handler, and holds one of its user's exports. For
 * one thread at a time. */
#pragma once

#include "server/routes.h"

typedef struct Shipment Shipment;

typedef enum {
    SHIP_CSV,
    SHIP_CSV_FOR_EXCEL, /* which reads it as UTF-8 only after a byte order mark */
    SHIP_XLSX,
} ShipmentFormat;

/* Does all that can still be refused: it audits the export, and builds a workbook whole. It takes over one
 * unit of the site's quota of exports. `table` may choose one of a report's, for a CSV. */
Shipment *shipment_prepare(const Visit *visit, const json_t *request, ShipmentFormat format,
                           const char *table, GError **error);
void shipment_free(Shipment *shipment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Shipment, shipment_free)

/* {"rows", "dates", "narrowed", "marks"}, for the caller to own. */
json_t *shipment_to_json(const Shipment *shipment);
/* Takes the shipment. The visit may be a later one. Without `is_named`, the client names the file. */
Reply shipment_send(Shipment *shipment, const Visit *visit, bool is_named);
