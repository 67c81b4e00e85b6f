/* Builds one side's outline, a level at a time: the members of each open parent, narrowed and ordered within
 * it. */
#pragma once

#include "pivot/outline.h"

#define MEMBERS_HEAD 5000

/* With `is_head`, it may list only the first MEMBERS_HEAD lines, which for millions takes a third of the
 * time. */
Outline *members_outline(const Inquiry *inquiry, Side side, bool is_head, GError **error);

/* All that the outline depends on, beside the user's rights and the data. The caller owns the result. */
json_t *members_inputs(const Layout *layout, Side side);
