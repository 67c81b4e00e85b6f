/* `sign_in:` in daybook.yaml: how long sessions last, and the directory. Durations are in seconds. */
#pragma once

#include "model/model.h"
#include "model/yaml_tree.h"

#include <jansson.h>

typedef struct {
    char *url;
    bool starts_tls;
    char *ca; /* absolute */
    /* Either a service account, or `bind_as`, which holds {user}. */
    char *bind, *password_variable, *bind_as;
    char *base, *user_filter, *name_attribute;
    char *group_base, *group_filter; /* without a filter, the user's memberOf names their groups */
    json_t *groups;                  /* {DN: {"roles": [...], "set": {NAME: [...]}}} */
    json_t *attributes;              /* {ours: theirs} */
    int64_t recheck, timeout;
} Directory;

struct SignIn {
    int64_t idle, lifetime;
    Directory *directory; /* or NULL */
};

/* Needs the model's roles. `node` may be NULL. */
bool read_sign_in(Model *model, const Node *node, GError **error);
void sign_in_free(SignIn *sign_in);
