/* A command's --as, and what the audit trail keeps of a look at the data. */
#pragma once

#include "accounts/audit.h"
#include "model/model.h"
#include "model/user.h"

/* The user, once the look is in the audit trail. */
User *view_as(const Model *model, const char *name, const json_t *request, GError **error);

/* Records it for whoever runs the command. `as` and `cube` may be NULL. It takes over `detail`. */
bool record_look(const Model *model, const User *as, AuditAction action, const char *cube, json_t *detail,
                 GError **error);
