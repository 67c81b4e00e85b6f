/* Builds one side's outline, a level at a time: the members of each open parent, narrowed and ordered within
 * it. */
#pragma once

#include "pivot/outline.h"

Outline *members_outline(const Inquiry *inquiry, Side side, GError **error);

/* All that the outline depends on, beside the user's rights and the data. The caller owns the result. */
json_t *members_inputs(const Layout *layout, Side side);
