/* A saved view's state: the web app's `View`, as JSON. */
#pragma once

#include "engine/engine.h"

#define VIEW_MAX_CONDITIONS 100 /* filters; and on each side, entries of `keep` */

/* Whether it has a view's shape, and the user's roles show its cube and all its fields and measures. */
bool view_state_check(const Model *model, const MartView *data, const User *user, const json_t *state,
                      GError **error);

/* What a reader other than its author gets of a state that has passed that check for them. It names no member
 * but their own, and gives them the figures that the whole state would. The caller owns the result. */
json_t *view_state_for_reader(Engine *engine, const Asker *reader, const json_t *state, GError **error);

/* Gives the fields in a stored state the names that `was` has given them since. */
void view_state_follow_renames(const Model *model, json_t *state);
