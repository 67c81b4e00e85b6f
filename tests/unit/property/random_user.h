/* A user with random roles, and which rows each query should give them. That is worked out from the spellings
 * of the model and the query alone, with none of the code that applies rights. */
#pragma once

#include "model/user.h"
#include "property/world.h"

typedef struct {
    User *user;
    json_t *roles;  /* for daybook.yaml, with attributes in place of some values */
    json_t *grants; /* the same roles' grants, as a list, with the user's values in place */
} RandomUser;

RandomUser random_user(World *world);
void random_user_clear(RandomUser *user);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RandomUser, random_user_clear)

/* A `where` for the rows that the query may read, or NULL if it should be refused. */
json_t *random_user_rows(const RandomUser *user, const World *world, const json_t *query, bool *hides_key);
