/* A command's --as. */
#pragma once

#include "model/model.h"
#include "model/user.h"

/* The user, once the look is in the audit trail. */
User *view_as(const Model *model, const char *name, const json_t *request, GError **error);
