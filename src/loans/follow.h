/* A role's `follow`: the whole story of a contract or a borrower whom the role shows today. */
#pragma once

#include "loans/survey.h"

/* The survey's rights and, for each role that may follow the subject, its grant without `where` and
 * `detail`. */
typedef struct {
    Rights rights;
    GPtrArray *opened; /* of Grant */
} Following;

/* `subject` is a condition that picks the rows of one contract or one borrower. */
bool following_init(Following *following, const Survey *survey, Follow kind, const json_t *subject,
                    GError **error);
/* It may also be given zeros. */
void following_clear(Following *following);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Following, following_clear)
