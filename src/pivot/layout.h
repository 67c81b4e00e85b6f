/* What a pivot's request asks for, parsed and checked: all but its window. */
#pragma once

#include "engine/engine.h"
#include "pivot/figure.h"
#include "pivot/path.h"

#define LAYOUT_MAX_FIGURES 100
#define LAYOUT_MAX_PATHS 10000
/* The most members that `top` keeps, and that a line of the others can stand beside. */
#define LAYOUT_MAX_KEPT 10000

/* A figure of each member, in one line of the other side. */
typedef struct {
    Figure figure;
    Value at[PATH_MAX_DEPTH];
    size_t at_depth;
    const json_t *except; /* or NULL. The line is then the others under `at`, which leave out these members */
} Criterion;

/* Narrows each parent's members of one field: by a test, or else to the first `count`. */
typedef struct {
    size_t level;
    Criterion by;
    Condition *test; /* of `subject` */
    Measure *subject;
    size_t count;
    bool descending;
    bool has_others;
} Keep;

typedef struct {
    GPtrArray *fields;         /* of const Field * */
    size_t depth;              /* members above this depth are open, unless they are among `closed` */
    GHashTable *open, *closed; /* sets of path keys */
    size_t deepest;            /* the most fields that a line can show */
    bool is_sorted, descending;
    Criterion sort; /* without a measure, the members' own order */
    GArray *keeps;  /* of Keep */
    bool has_only;
    Criterion only; /* the side's one line, without a figure */
    const json_t *spelling;
} Shelf;

typedef struct {
    json_t *request;
    Plan *plan; /* whose scope holds the names */
    const CubeModel *cube;
    const Coverage *coverage;
    GArray *dates; /* of Date: all that its conditions allow, gone or not */
    Shelf sides[N_SIDES];
    GArray *figures;     /* of Figure */
    GPtrArray *measures; /* all that they read, each once */
} Layout;

/* It borrows the asker's user. */
Layout *layout_read(Engine *engine, const json_t *request, const Asker *asker, GError **error);
void layout_free(Layout *layout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Layout, layout_free)

/* Whether the field is a function of the row's own date, and so decides which dates a cell reads. */
static inline bool layout_is_date(const Layout *layout, const Field *field)
{
    return field->column == layout->cube->date && !field->at;
}

static inline bool layout_has_archive(const Layout *layout)
{
    return layout->coverage->horizons.days != DATE_MIN;
}
