/* `roles:` in daybook.yaml: what each role may see of each cube. */
#pragma once

#include "model/model.h"

/* The pages that show the whole story of whoever a role shows today. */
typedef enum {
    FOLLOW_BORROWER = 1,
    FOLLOW_CONTRACT = 2,
} Follow;

typedef struct {
    const CubeModel *cube;
    /* Conditions as a query would spell them, or NULL. {"user": NAME} stands for an attribute's values. */
    json_t *where, *detail;
    GHashTable *hidden; /* a set of const Field *: those named, and all that is worked out from them */
    bool may_export;
    unsigned follows; /* a set of Follow */
} Grant;

typedef struct {
    char *name;
    GPtrArray *grants;     /* of Grant, at most one for each cube */
    GPtrArray *attributes; /* of char *: the names of the attributes that its conditions read */
} Role;

void grant_free(Grant *grant);
void role_free(Role *role);

/* One of the grant's conditions, for a user with these attributes. */
Condition *grant_condition(const Grant *grant, const json_t *spelling, const json_t *attributes,
                           GError **error);

/* Fails with DAYBOOK_ERROR_USAGE unless the model has the role or it is ROLE_ADMIN. */
bool model_check_role(const Model *model, const char *name, GError **error);
/* Fails with DAYBOOK_ERROR_USAGE if a role compares the attribute with a field that cannot hold the value. */
bool model_check_attribute(const Model *model, const char *name, const char *value, GError **error);
