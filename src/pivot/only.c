#include "pivot/only.h"

/* The line's parents, and the members beside a line of others, are there without lines of their own. */
Outline *only_outline(const Shelf *shelf, GError **error)
{
    g_autoptr(Outline) outline = outline_new();
    const Criterion *only = &shelf->only;
    const Field *const *fields = (const Field *const *)shelf->fields->pdata;
    uint32_t member = OUTLINE_ROOT;
    for (size_t level = 0; level < only->at_depth; level++)
        member = outline_add(outline, member, fields[level]->type, &only->at[level]);
    if (only->except) {
        g_autoptr(GPtrArray) below = g_ptr_array_new();
        g_ptr_array_add(below, (void *)fields[only->at_depth]);
        for (size_t i = 0; i < json_array_size(only->except); i++) {
            json_auto_t *spelling = json_pack("[O]", json_array_get(only->except, i));
            Value kept[PATH_MAX_DEPTH];
            if (!path_read(below, spelling, kept, error))
                return NULL;
            outline_add(outline, member, fields[only->at_depth]->type, kept);
        }
        member = outline_add(outline, member, fields[only->at_depth]->type, NULL);
    }
    if (member != OUTLINE_ROOT)
        g_array_append_val(outline->lines, member);
    g_array_append_vals(outline->lines, &(uint32_t){OUTLINE_ROOT}, 1);
    return g_steal_pointer(&outline);
}
