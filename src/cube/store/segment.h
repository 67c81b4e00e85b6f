/* The rows of one date or, for events, of some dates in a row; mapped read-only, for any number of threads.
 *
 * A segment's rows lie in one or two parts. Most attributes of a key never change, so a snapshot may lean on
 * a base, which is another date's self-contained segment. Its first part then has the base's rows, in the
 * base's order: it borrows the strips that did not change, has its own for those that did, and one more that
 * says which rows are present. The second part holds the rows that are new or were altered.
 *
 * A segment's aggregates are parts too, in a file of their own, and so are its events. */
#pragma once

#include "cube/store/strip.h"
#include "model/model.h"

/* A part's rows are sorted by date, and those of `date` stop before row `end`. */
typedef struct {
    Date date;
    uint32_t end;
} DateRows;

/* The index of a file of parts is, for each part: this, its DateRows, and its StripIndexes. */
typedef struct {
    uint32_t rows, n_dates, n_strips, leans;
} PartIndex;

enum {
    STRIP_PRESENT =
        -1,           /* 1 for the rows of the base that a date has; a block that is not constant is a Mask */
    STRIP_TALLY = -2, /* one figure of an aggregate */
};

/* The id of a summary's column if some of the values behind its tallies were blank. Other ids are odd or 0.
 */
#define STRIP_HAD_BLANKS 2

typedef struct {
    Extent extent;
    Datum min, max;
    uint64_t id;    /* in an aggregate, which field or tally it holds; else 0 */
    int32_t column; /* the model's, or one of the above */
    uint32_t has_blank;
} StripIndex;

typedef struct Part {
    size_t rows;
    const DateRows *dates; /* none in an aggregate over the whole segment */
    size_t n_dates;
    Strip **columns; /* by the model's index. An aggregate only has some */
    Strip *present;  /* or NULL if all are */
    const struct Part *base;
    Strip *strips; /* those that the part owns */
    size_t n_strips;
} Part;

/* A file of parts. */
typedef struct Segment {
    StoredFile *file;
    struct Segment *base; /* or NULL */
    Part *parts;
    size_t n_parts;
} Segment;

/* `base` is the segment that this one was written to lean on, or NULL. */
Segment *segment_open(const CubeModel *model, const char *folder, const char *name, Segment *base,
                      GError **error);
Segment *segment_ref(Segment *segment);
void segment_unref(Segment *segment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Segment, segment_unref)

/* The tally or field with this id, or NULL. */
Strip *part_find(const Part *part, uint64_t id);

/* Clears the rows that are not present, and says whether any are left of the mask, which was not empty. */
bool part_keep_present(const Part *part, size_t block, Mask *mask);

static inline bool part_borrows(const Part *part, size_t column)
{
    return part->base && part->columns[column] == part->base->columns[column];
}
