/* The sheet that says what a workbook holds, and who took it. */
#pragma once

#include "export/workbook.h"

/* It comes after the data, since it tells what was written as text or cut short. */
bool notes_write(Workbook *workbook, GError **error);
