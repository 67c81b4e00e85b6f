/* One XML file inside a workbook, parsed a piece at a time. Names come without their namespace's prefix, so
 * strict and transitional workbooks read alike. */
#pragma once

#include "mart/feed/input.h"

#include <zip.h>

/* In bytes. Excel's own limit is 32,767 characters. */
#define EXCEL_CELL_LIMIT (128 << 10)

typedef struct ExcelPart ExcelPart;

typedef struct {
    void (*start)(void *data, ExcelPart *part, const char *name, const char **attributes);
    void (*end)(void *data, ExcelPart *part, const char *name); /* or NULL */
} ExcelHandlers;

ExcelPart *excel_part_open(const Input *input, zip_t *zip, const char *path, ExcelHandlers handlers,
                           void *data, GError **error);
void excel_part_close(ExcelPart *part);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ExcelPart, excel_part_close)

/* Calls the handlers until one pauses, or the part ends. */
bool excel_part_run(ExcelPart *part, GError **error);
bool excel_part_has_ended(const ExcelPart *part);

/* These three are for handlers. The first appends the text up to the next tag. */
void excel_part_collect(ExcelPart *part, GString *text);
void excel_part_pause(ExcelPart *part);
void excel_part_refuse(ExcelPart *part, const char *cause);

/* Or NULL. */
const char *excel_attribute(const char **attributes, const char *name);
bool excel_damaged(const Input *input, const char *cause, GError **error);
