/* A window on a pivot: some of its rows and columns, and their figures. It borrows from its pivot. */
#pragma once

#include "pivot/cells.h"

#define PAGE_MAX_LINES 20000
#define PAGE_MAX_FIGURES 500000

typedef struct {
    size_t first, count;
} Span;

typedef struct {
    uint32_t member;
    const Value *path;
    size_t depth;   /* of the path; 0 for the total */
    bool is_others; /* it holds those children of `path` that have no line of their own */
    bool is_open, can_open;
    bool has_date; /* it is a period of a snapshot cube, */
    Date date;     /* and this is the day that it shows */
} Line;

typedef struct {
    const Layout *layout;
    Outline *outlines[N_SIDES];
    /* The lines of the window. Columns end in their total, as one of their lines. Rows do not count theirs,
     * but the page always has it, after the window's. */
    Span spans[N_SIDES];
    size_t counts[N_SIDES]; /* in the whole pivot */
    Line *lines[N_SIDES];
    GArray *dates; /* of Date: those whose rows the figures read, leaving out other dates */
    GArray *marks; /* of DateMark, for those and the other dates */
    /* For each figure, a GArray of Date: those with which its total compares, if it is a change in a measure
     * that reads several. Else it is empty. */
    GPtrArray *periods_then;
    Cells *cells;
    GPtrArray *memory;
    Remarks remarks;
} Page;

/* The window is cut to the lines that there are. */
Page *page_new(const Inquiry *inquiry, Outline *const outlines[N_SIDES], const Span window[N_SIDES],
               GError **error);
void page_free(Page *page);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Page, page_free)

/* These count rows and columns from the window's first. A cell without rows has only blanks. */
bool page_has_rows(const Page *page, size_t row, size_t column);
Value page_figure(const Page *page, size_t row, size_t column, size_t figure);

/* The loaded date with which the total of a change compares, if it is one date. */
bool page_date_then(const Page *page, const Figure *figure, Date *date);

/* Appends the reply of POST /api/v1/pivot. */
void page_append_json(GString *out, const Page *page, int64_t version, double ms);

/* The unit of what a cell's figure is worked out from, as in an Amount. */
Value page_unit(const Page *page, size_t row, size_t column, size_t figure);
