/* One random cube in a folder of its own: its model, its files, and queries on it. */
#pragma once

#include "model/model.h"
#include "property/recipe.h"
#include "query/table.h"

#include <jansson.h>

/* One date's file. */
typedef struct {
    Date date;
    uint64_t edition;
    uint64_t first_key;
    int n_rows;
    bool is_written;
} Day;

typedef struct {
    GRand *dice;
    char *folder;
    /* Of Recipe, at each column's index. A derived column's only supplies values to look for. */
    GArray *recipes;
    GArray *days;     /* of Day, ascending */
    json_t *spelling; /* of the cube, as daybook.yaml has it */
    json_t *trino;    /* the model's `trino:`, or NULL; borrowed */
    Model *model;
    const CubeModel *cube;
    GPtrArray *other_dates; /* of text: what may follow an @ in the query in hand */
    bool avoids_worst;      /* conditions leave out the borrower's bucket, as a role's `where` must */
    GStringChunk *names;
} World;

typedef void (*PlayRound)(uint32_t seed, bool has_loans, void *tally);

/* Plays so many seeds from 1 without loans, and so many with, unless DAYBOOK_PROPERTY_SEED and
 * DAYBOOK_PROPERTY_ROUNDS say otherwise. Returns whether it played all of the usual seeds, since only
 * together are they known to meet every case. */
bool world_play_rounds(uint32_t plain, uint32_t with_loans, PlayRound play, void *tally);

/* Writes daybook.yaml, and no data yet. The cube has a measure `every_row`, which counts over all dates. */
World *world_new(uint32_t seed, bool has_loans);
/* Loads the files in a model's folder, and holds none back. */
bool world_load(const Model *model, GError **error);
/* Leaves the folder. */
void world_free(World *world);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(World, world_free)

/* random_model.c */
void world_write_model(World *world, bool has_loans);
/* Writes daybook.yaml again, with these roles, and reads it. */
void world_set_roles(World *world, json_t *roles);

/* random_data.c */
void world_plan_days(World *world);
/* Writes that share of the files still missing, in no order of dates. Returns whether it wrote any, as the
 * first call does. */
bool world_write_days(World *world, int percent);
void world_correct_day(World *world);
/* Writes the same dates into another folder, but with only these rows, which have the stored columns. */
void world_write_rows(const World *world, const Table *rows, const char *folder);
/* A value, never blank, that the column is likely to hold. */
Value world_sample(World *world, const Column *column, GString *text);

/* random_condition.c */
json_t *value_to_json(Type type, const Value *value);
/* The name of a field or measure, at times with one of the other dates. It lives as long as the world. */
const char *random_field_name(World *world, const Field *field);
const char *random_measure_name(World *world, const Measure *measure);
/* It leaves out the date of a cube of snapshots, but for that at another date. */
json_t *random_condition(World *world);
json_t *random_date_condition(World *world);
json_t *random_having(World *world, const Measure *measure);

/* random_query.c */
json_t *random_query(World *world);
