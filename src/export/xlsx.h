/* An export as an Excel workbook. */
#pragma once

#include "export/export.h"

/* Fails with DAYBOOK_ERROR_LIMIT if the export is too large for one. */
bool xlsx_check_size(const Export *export, GError **error);

/* Takes a new export to its end. Returns a descriptor of a file with no name, for the caller to close, or -1.
 */
int xlsx_build(Export *export, GError **error);
