/* What one user may see of one cube: the grants of their roles, filled in from their attributes. */
#pragma once

#include "model/role.h"
#include "model/user.h"

typedef struct {
    const CubeModel *cube;
    const User *user;
    GPtrArray *grants; /* of const Grant *, those for this cube; NULL for an administrator */
    /* For finding names only: the cube, or a copy without the fields, hierarchies and measures that no grant
     * shows. */
    const CubeModel *shown;
    bool is_export; /* the caller may set it: only the grants that may export then give rows */
    /* The caller may set these too, for a query that is part of a larger answer: more fields that its grants
     * must show, and whether that answer shows single contracts. */
    const GPtrArray *also_shown;
    bool is_detail;
} Rights;

/* It borrows all three. A NULL user may see everything, and needs no model. */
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

/* Fails with DAYBOOK_ERROR_DENIED if no role shows anything of the cube. */
bool rights_check_grant(const Rights *rights, GError **error);

/* Whether some role shows it. */
bool rights_show_field(const Rights *rights, const Field *field);
bool rights_show_measure(const Rights *rights, const Measure *measure);

/* Whether a list may lose rows by showing the field, because a role that gives them hides it. */
bool rights_field_narrows(const Rights *rights, const Field *field);
