/* Saved views, in the catalog: who owns each, who it is shared with, and who has pinned it. */
#pragma once

#include "mart/catalog.h"
#include "model/model.h"
#include "model/user.h"

#define VIEW_MAX_NAME 100 /* characters */
#define VIEW_MAX_BYTES (256 << 10)
#define VIEWS_MAX_PER_OWNER 200

/* A view as it stands for one reader. */
typedef struct {
    int64_t id;
    json_t *state;   /* as it was saved: see view_state.h before handing it to the reader */
    json_t *summary; /* the rest, as the routes give it */
    bool may_change; /* the reader is its owner, or an administrator */
    bool is_known;   /* the reader wrote its state, or may see everything */
} SavedView;

void saved_view_free(SavedView *view);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SavedView, saved_view_free)

/* Of SavedView, by name: the reader's own and those shared with them. An administrator also gets those that
 * are shared with anyone, and those without an owner. */
GPtrArray *saved_views_for(Catalog *catalog, const User *reader, GError **error);
/* One of those, or for an administrator any. Fails with DAYBOOK_ERROR_UNKNOWN. */
SavedView *saved_views_get(Catalog *catalog, const User *reader, int64_t id, GError **error);
/* The same failure, for a view of which the reader must learn nothing. */
bool saved_views_unknown(GError **error);

/* What is NULL stays as it is. */
typedef struct {
    json_t *name, *state, *roles;
    json_t *everyone; /* true shares it with every user */
    json_t *featured; /* true pins it for all its readers. Only an administrator may change it */
    json_t *pinned;   /* for this user alone, and so open to any reader */
} ViewChange;

/* The state must have passed view_state_check. A writer who is not among the users makes a view without an
 * owner. These fail with DAYBOOK_ERROR_USAGE, _LIMIT, _DENIED or _UNKNOWN. */
bool saved_views_add(Catalog *catalog, const Model *model, const User *writer, const ViewChange *change,
                     int64_t *id, GError **error);
bool saved_views_edit(Catalog *catalog, const Model *model, const User *writer, int64_t id,
                      const ViewChange *change, GError **error);
bool saved_views_remove(Catalog *catalog, const User *writer, int64_t id, GError **error);

/* Whether a view was ever saved, even one that has been deleted since. */
bool saved_views_ever(Catalog *catalog, bool *was_saved, GError **error);
