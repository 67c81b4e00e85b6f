/* One thread's share of a scan: it tallies the rows of one block after another into its own groups. */
#pragma once

#include "cube/scan/feed.h"
#include "cube/scan/group_table.h"
#include "cube/scan/sieve.h"

/* The tallies that read the same rows. */
typedef struct {
    Filter *filter; /* NULL in the first lane, which reads all */
    const Condition *where;
    GArray *tallies; /* of size_t, their indexes */
} Lane;

/* What the threads share. */
typedef struct {
    const Cube *cube;
    const Tallies *tallies;
    Axes axes;
    GArray *lanes;
    size_t *partners;      /* for each tally: of a sum, the count of its values, and the reverse; else 0 */
    Numbering *numberings; /* for each tally; only set up for a distinct count */
} TallyPlan;

TallyPlan *tally_plan_new(const Cube *cube, const GPtrArray *fields, const Tallies *tallies, GError **error);
void tally_plan_free(TallyPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TallyPlan, tally_plan_free)

/* Lists the strips that the plan reads in a piece, for cube_verify. */
void tally_plan_needs(const TallyPlan *plan, const Piece *piece, GPtrArray *strips);

typedef struct {
    const TallyPlan *plan;
    GroupTable table;
    IdSpace *spaces; /* for each tally */
    Mask *lane_masks;
    bool *lane_has_rows;
    Selection rows, some;
    Spans spans;
} Tallier;

/* `rows` is as for group_table_init. */
Tallier *tallier_new(const TallyPlan *plan, size_t rows);
void tallier_free(Tallier *tallier);

void tallier_add(Tallier *tallier, const Piece *piece, size_t block, const Mask *mask);

/* Turns the sets of the drained groups from `from` up to `to` into counts. */
void tallier_count_distinct(Tallier *tallier, Groups *groups, size_t from, size_t to);
/* Call once all the sets that it made have been counted. */
void tallier_forget_sets(Tallier *tallier);
