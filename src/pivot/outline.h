/* The lines of one side of a pivot, in order and without figures. It is kept between requests, so that a
 * window anywhere among millions of lines costs only its own cells. It does not change once it is built. */
#pragma once

#include "pivot/question.h"

#define OUTLINE_ROOT 0U

typedef struct {
    union {
        int64_t number;
        double real;
        const char *text;
    };
    uint32_t parent;
    uint32_t first_child, n_children; /* they are neighbours, with the others last */
    uint8_t depth, state;
    bool is_others, is_open;
} Member;

typedef struct {
    GArray *members; /* of Member; the root stands for the total */
    /* Of uint32_t. A row comes before its children and a column after them, but the total is always last. */
    GArray *lines;
    GStringChunk *texts;
    size_t text_bytes;
    size_t n_unlisted; /* in the head of an outline, the lines that would come before the total */
    size_t n_left_out; /* members that `keep` dropped, and that no line of the others holds */
    Remarks remarks;
} Outline;

Outline *outline_new(void);
Outline *outline_ref(Outline *outline);
void outline_unref(Outline *outline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outline, outline_unref)

static inline Member *outline_member(const Outline *outline, uint32_t member)
{
    return &g_array_index(outline->members, Member, member);
}

/* Gives a parent its children, and returns the first. Each must then be set. */
uint32_t outline_add_children(Outline *outline, uint32_t parent, size_t count);
/* A NULL value makes it the others. */
Member *outline_set(Outline *outline, uint32_t id, uint32_t parent, Type type, const Value *value);
/* Lists the lines, once all members are added. */
void outline_finish(Outline *outline, Side side);
size_t outline_bytes(const Outline *outline);

/* Returns the depth. The others have their parent's path. */
size_t outline_path(const Outline *outline, const GPtrArray *fields, uint32_t member,
                    Value path[PATH_MAX_DEPTH]);
Value member_value(const Member *member, Type type);

/* Leaves out of a question some of the rows that lie under none of these members, which have one depth. It
 * tests only the fields of their paths, so it changes no figure of a question that groups by those. */
void outline_narrow(const Outline *outline, const GPtrArray *fields, const GArray *members, json_t *question);
