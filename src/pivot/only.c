#include "pivot/only.h"

/* A line of others stands after the members that it leaves out. */
static bool add_others(Outline *outline, const Field *field, const json_t *except, uint32_t *member,
                       GError **error)
{
    g_autoptr(GPtrArray) fields = g_ptr_array_new();
    g_ptr_array_add(fields, (void *)field);
    uint32_t parent = *member;
    *member = outline_add_children(outline, parent, json_array_size(except) + 1);
    for (size_t i = 0; i < json_array_size(except); i++) {
        json_auto_t *spelling = json_pack("[O]", json_array_get(except, i));
        Value kept[PATH_MAX_DEPTH];
        if (!path_read(fields, spelling, kept, error))
            return false;
        outline_set(outline, (*member)++, parent, field->type, kept);
    }
    outline_set(outline, *member, parent, field->type, NULL);
    return true;
}

/* The line's parents are members without lines of their own. */
Outline *only_outline(const Shelf *shelf, GError **error)
{
    g_autoptr(Outline) outline = outline_new();
    const Criterion *only = &shelf->only;
    uint32_t member = OUTLINE_ROOT;
    for (size_t level = 0; level < only->at_depth; level++) {
        uint32_t parent = member;
        member = outline_add_children(outline, parent, 1);
        outline_set(outline, member, parent, ((const Field *)shelf->fields->pdata[level])->type,
                    &only->at[level]);
    }
    if (only->except &&
        !add_others(outline, shelf->fields->pdata[only->at_depth], only->except, &member, error))
        return NULL;
    if (member != OUTLINE_ROOT)
        g_array_append_val(outline->lines, member);
    g_array_append_vals(outline->lines, &(uint32_t){OUTLINE_ROOT}, 1);
    return g_steal_pointer(&outline);
}
