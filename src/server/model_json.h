/* What GET /api/v1/model gives: all that a client needs to write queries. */
#pragma once

#include "mart/mart_view.h"
#include "model/user.h"

/* Only what the user's roles show. The caller owns the result. */
json_t *model_to_json(const Model *model, const MartView *view, const User *user);
