/* What one user may see of one cube: the grants of their roles, filled in from their attributes. */
#pragma once

#include "model/role.h"
#include "model/user.h"

typedef struct Rights Rights;

/* It borrows all three. A NULL user may see everything. */
Rights *rights_new(const Model *model, const CubeModel *cube, const User *user);
void rights_free(Rights *rights);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rights, rights_free)

typedef struct {
    bool has_grant;
    bool has_all_rows;   /* some role has no `where` */
    bool has_all_detail; /* no role has a `detail`, or one has neither that nor a `where` */
    bool may_export;     /* some role allows it */
} RightsSummary;

RightsSummary rights_summary(const Rights *rights);

/* Whether some role shows it. */
bool rights_show_field(const Rights *rights, const Field *field);
bool rights_show_measure(const Rights *rights, const Measure *measure);
