#include "pivot/outline.h"

#include "base/memory.h"
#include "model/value_json.h"

#include <string.h>

/* Past this, a list of members costs more than the rows that it would leave out. */
#define MOST_NAMED 20000

Outline *outline_new(void)
{
    Outline *outline = g_atomic_rc_box_new(Outline);
    *outline = (Outline){.members = g_array_new(FALSE, FALSE, sizeof(Member)),
                         .lines = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                         .texts = g_string_chunk_new(4096)};
    g_array_append_vals(outline->members, &(Member){.is_open = true}, 1);
    return outline;
}

Outline *outline_ref(Outline *outline)
{
    return g_atomic_rc_box_acquire(outline);
}

static void outline_clear(void *data)
{
    Outline *outline = data;
    g_array_unref(outline->members);
    g_array_unref(outline->lines);
    g_string_chunk_free(outline->texts);
}

void outline_unref(Outline *outline)
{
    g_atomic_rc_box_release_full(outline, outline_clear);
}

uint32_t outline_add_children(Outline *outline, uint32_t parent, size_t count)
{
    uint32_t first = outline->members->len;
    large_extend(outline->members, count);
    outline_member(outline, parent)->first_child = first;
    outline_member(outline, parent)->n_children = (uint32_t)count;
    return first;
}

Member *outline_set(Outline *outline, uint32_t id, uint32_t parent, Type type, const Value *value)
{
    const Member *above = outline_member(outline, parent);
    Member member = {.parent = parent,
                     .depth = above->depth + 1,
                     .state = value ? value->state : VALUE_BLANK,
                     .is_others = !value};
    if (member.state == VALUE_SET && type.kind == TYPE_TEXT) {
        size_t length = strlen(value->text);
        member.text = g_string_chunk_insert_len(outline->texts, value->text, (gssize)length);
        outline->text_bytes += length + 1;
    } else if (member.state == VALUE_SET && type.kind == TYPE_FLOAT) {
        member.real = value->real;
    } else if (member.state == VALUE_SET) {
        member.number = (int64_t)value->number;
    }
    *outline_member(outline, id) = member;
    return outline_member(outline, id);
}

Value member_value(const Member *member, Type type)
{
    if (member->state != VALUE_SET)
        return (Value){.state = member->state};
    return type.kind == TYPE_TEXT    ? VALUE_TEXT(member->text)
           : type.kind == TYPE_FLOAT ? VALUE_REAL(member->real)
                                     : VALUE_NUMBER(member->number);
}

static uint32_t *list_children(const Outline *outline, const Member *parent, Side side, uint32_t *lines)
{
    for (uint32_t child = parent->first_child; child < parent->first_child + parent->n_children; child++) {
        if (side == SIDE_ROWS)
            *lines++ = child;
        lines = list_children(outline, outline_member(outline, child), side, lines);
        if (side == SIDE_COLUMNS)
            *lines++ = child;
    }
    return lines;
}

void outline_finish(Outline *outline, Side side)
{
    uint32_t *lines = large_extend(outline->lines, outline->members->len);
    *list_children(outline, outline_member(outline, OUTLINE_ROOT), side, lines) = OUTLINE_ROOT;
}

size_t outline_bytes(const Outline *outline)
{
    return 2 * 4096 + outline->text_bytes + outline->members->len * (sizeof(Member) + sizeof(uint32_t));
}

size_t outline_path(const Outline *outline, const GPtrArray *fields, uint32_t member,
                    Value path[PATH_MAX_DEPTH])
{
    const Member *at = outline_member(outline, member);
    if (at->is_others)
        at = outline_member(outline, at->parent);
    size_t depth = at->depth;
    for (; at->depth; at = outline_member(outline, at->parent))
        path[at->depth - 1] = member_value(at, ((const Field *)fields->pdata[at->depth - 1])->type);
    return depth;
}

void outline_narrow(const Outline *outline, const GPtrArray *fields, const GArray *members, json_t *question)
{
    g_autoptr(GArray) level = g_array_copy((GArray *)members);
    uint32_t *ids = (uint32_t *)level->data;
    for (size_t depth = outline_member(outline, ids[0])->depth; depth > 0; depth--) {
        const Field *field = fields->pdata[depth - 1];
        json_t *values = level->len <= MOST_NAMED ? json_array() : NULL;
        guint n_parents = 0;
        for (guint i = 0; i < level->len; i++) {
            const Member *member = outline_member(outline, ids[i]);
            Value value = member_value(member, field->type);
            if (values)
                json_array_append_new(values, value_to_json(field->type, &value));
            if (!n_parents || ids[n_parents - 1] != member->parent)
                ids[n_parents++] = member->parent;
        }
        g_array_set_size(level, n_parents);
        if (values)
            question_where(question, field, values);
    }
}
