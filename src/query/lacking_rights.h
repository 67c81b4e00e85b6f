/* A role cannot tell which rows it bars on a date that was loaded without a column that it tests. */
#pragma once

#include "query/rights.h"

/* `lacking` is the set of the const Field * of such columns, or NULL. Each grant that a blank could pass then
 * also asks for a value. That bars true blanks too, since neither a summary nor an event can tell them apart.
 */
bool rights_bar_lacking(Rights *rights, GHashTable *lacking, GError **error);
