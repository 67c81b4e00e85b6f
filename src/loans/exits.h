/* Why contracts left: the reason in their closed row or, if they are gone, in their last one. */
#pragma once

#include "loans/movement.h"

/* Fills in the movement's reasons. */
bool exits_find_reasons(Movement *movement, GError **error);
