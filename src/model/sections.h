/* The sections of one cube in daybook.yaml. Each reader is given the cube's node, and needs those before it.
 */
#pragma once

#include "model/condition_parse.h"
#include "model/node.h"

/* `columns`, `derived`, `date`, `key` and `cluster`. */
bool read_columns(CubeModel *cube, const Node *node, GError **error);
/* Given the value of `columns`. */
bool read_former_names(CubeModel *cube, const Node *columns, GError **error);
bool read_bands(CubeModel *cube, const Node *node, GError **error);
bool read_hierarchies(CubeModel *cube, const Node *node, GError **error);
/* `lookups` and `feeds`. */
bool read_feeds(const Model *model, CubeModel *cube, const Node *node, GError **error);
/* `start`, `look_back` and `undo_for`. */
bool read_dates_asked(CubeModel *cube, const Node *node, GError **error);
bool read_measures(CubeModel *cube, const Node *node, GError **error);

/* Given the `format` of a measure, or NULL. */
bool read_format(Measure *measure, const Node *node, GError **error);
/* `loans` and `identifying`. */
bool read_loans(CubeModel *cube, const Node *node, GError **error);
bool read_identifying(CubeModel *cube, const Node *node, GError **error);
bool read_checks(CubeModel *cube, const Node *node, GError **error);
bool read_flows(CubeModel *cube, const Node *node, GError **error);
bool read_keep(const Model *model, CubeModel *cube, const Node *node, GError **error);
/* Given the value of `keep`. */
bool read_history(const Model *model, const CubeModel *cube, const Node *keep, GError **error);
/* Given a feed's node. The calendar comes with its empty array of holidays. */
bool read_calendar(FeedCalendar *calendar, const Node *feed, GError **error);
/* Given the node of a feed or a lookup: its `source`, with `table` or `sql`, and `split`; or else its
 * `files`. */
bool read_origin(const Model *model, const Node *node, SourceQuery *query, char **files, GError **error);
/* The same for a feed with `replica`. */
bool read_replica_origin(const Model *model, const CubeModel *cube, const Node *node, Feed *feed,
                         GError **error);
/* Given the node of a feed or a lookup. */
#define NOTATION_KEYS "date_format", "encoding", "decimal", "blanks", "header", "sheet"
bool read_notation(const CubeModel *cube, const Node *node, Notation *notation, GError **error);
/* Given a feed's node, once its origin is read. */
bool read_ready(const Model *model, const Node *node, Feed *feed, GError **error);
/* Given the model's own node, before its cubes are read. */
bool read_sources(Model *model, const Node *root, GError **error);
bool read_replicas(Model *model, const Node *root, GError **error);
/* Given the model's own node, once its cubes are read. */
bool read_roles(Model *model, const Node *root, GError **error);
bool read_server(Model *model, const Node *root, GError **error);

/* If the map has a `timezone`, it replaces `*zone`. */
bool read_timezone(const Node *map, GTimeZone **zone, GError **error);
/* The schedule under `key`, and the `timezone`, of `owner`, such as a cube's node. `zone` is the model's. */
bool read_schedule(Schedule *schedule, const Node *owner, const char *key, GTimeZone *zone, GError **error);
/* Given the value of `trino`, or NULL. */
bool read_trino(Model *model, const Node *map, GError **error);
/* Given the value of `alerts`, or NULL. */
bool read_alerts(AlertSettings *alerts, const Node *node, GError **error);

/* Unless it is NULL, `spelling` receives the condition as JSON. */
Condition *read_condition(ConditionParser *parser, const Node *node, json_t **spelling, GError **error);

/* What a scalar names. A NULL node gives NULL and leaves the error as it is. */
const Column *column_named(const CubeModel *cube, const Node *node, GError **error);
const Field *field_named(const CubeModel *cube, const Node *node, GError **error);

const SourceSetting *source_named(const Model *model, const Node *node, GError **error);

void replica_setting_free(ReplicaSetting *replica);
void source_setting_free(SourceSetting *source);
void source_query_clear(SourceQuery *query);
void feed_free(Feed *feed);
void lookup_free(Lookup *lookup);
void hierarchy_free(Hierarchy *hierarchy);
