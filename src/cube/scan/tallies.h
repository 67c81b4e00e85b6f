/* The running figures that a scan keeps for each group, and from which measures are worked out. Each takes
 * one or two 64-bit words, all zero at the start. The first always counts the group's rows. */
#pragma once

#include "cube/scan/id_set.h"
#include "cube/scan/unit.h"
#include "cube/store/store.h"

typedef enum {
    TALLY_ROWS,
    TALLY_VALUES,   /* the rows that are not blank */
    TALLY_SUM,      /* in one word, where the cube's extremes prove that it cannot overflow */
    TALLY_WIDE_SUM, /* in two */
    TALLY_REAL_SUM, /* a double, and what rounding has taken from it, so that the order of rows hardly matters
                     */
    TALLY_MIN,      /* the greatest of 0 and the inverted datum_sort_keys; of ranks, for text */
    TALLY_MAX,
    TALLY_DISTINCT, /* a count, and an IdSet until the scan is over */
} TallyKind;

typedef struct {
    TallyKind kind;
    const Field *field;     /* NULL for TALLY_ROWS */
    const Condition *where; /* or NULL */
    uint64_t id;            /* the same for the same figure in any model of these columns */
    size_t word;
    bool by_code; /* an extreme of text goes by its codes, which no later load changes, and not by ranks */
} Tally;

typedef struct {
    const Cube *cube;
    GArray *tallies; /* of Tally */
    size_t words;
    bool has_distinct;
    bool thorough; /* whether to count values even where the cube has no blanks, as an aggregate must */
} Tallies;

Tallies *tallies_new(const Cube *cube, bool thorough);
void tallies_free(Tallies *tallies);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tallies, tallies_free)

static inline const Tally *tallies_at(const Tallies *tallies, size_t index)
{
    return &g_array_index(tallies->tallies, Tally, index);
}

/* What tells whether some rows agree in a `per` field. Those that the cube's extremes make needless have the
 * id 0. */
typedef struct {
    Tally rows, values, least, greatest;
} UnitTallies;

UnitTallies tallies_add_unit(Tallies *tallies, const Field *per, const Condition *where);

/* Where the tallies of one measure are. One that it does not need has the id 0. */
typedef struct {
    const Measure *measure;
    Tally rows, values, figure;
    UnitTallies unit;
} Reading;

/* Adds what a measure needs, unless it is there. The measure is not a formula. */
Reading tallies_add(Tallies *tallies, const Measure *measure);

/* The measure, in its date_type, from a finished group's words. */
Value reading_value(const Reading *reading, const Cube *cube, const uint64_t *words);

Unit reading_unit(const Reading *reading, const Cube *cube, const uint64_t *words);

/* A finished tally as an aggregate stores it. Returns false if it cannot. */
bool tally_datum(const Tally *tally, const uint64_t *words, Datum *datum);

/* Adds one thread's words for a group to another's, and takes its sets. */
void tallies_merge(const Tallies *tallies, uint64_t *into, uint64_t *from);
/* Frees the sets of `count` groups that will not be finished. */
void tallies_abandon(const Tallies *tallies, uint64_t *words, size_t count);

/* Names a field in an aggregate. `kind` is the field's own, or that of another part of its column. */
uint64_t field_id(const Field *field, FieldKind kind);

/* The set among the words of a TALLY_DISTINCT. */
static inline IdSet **id_set_at(uint64_t *words)
{
    return (IdSet **)(words + 1);
}

static inline void wide_add(uint64_t *words, Int128 amount)
{
    Int128 sum;
    memcpy(&sum, words, sizeof sum);
    sum += amount;
    memcpy(words, &sum, sizeof sum);
}

/* Knuth's sum without error. */
static inline void real_add(uint64_t *words, double amount)
{
    double pair[2];
    memcpy(pair, words, sizeof pair);
    double sum = pair[0] + amount, taken = sum - pair[0];
    pair[1] += (pair[0] - (sum - taken)) + (amount - taken);
    pair[0] = sum;
    memcpy(words, pair, sizeof pair);
}

static inline double real_total(const uint64_t *words)
{
    double pair[2];
    memcpy(pair, words, sizeof pair);
    return pair[0] + pair[1];
}
