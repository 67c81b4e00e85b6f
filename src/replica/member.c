#include "replica/member.h"

Member *member_new(const char *name, const char *target)
{
    Member *member = g_new(Member, 1);
    *member =
        (Member){.name = g_strdup(name), .target = g_strdup(target), .wants_copy = true, .may_reshape = true};
    return member;
}

void member_free(Member *member)
{
    member_go_on(member);
    g_clear_pointer(&member->shape, shape_unref);
    g_free(member->name);
    g_free(member->target);
    g_free(member);
}

void member_go_on(Member *member)
{
    member->halt = HALT_NONE;
    member->halt_at = member->halted = 0;
    g_clear_pointer(&member->message, g_free);
    g_clear_pointer(&member->hint, g_free);
}

void member_halt(Member *member, Halt halt, Position at, const GError *reason)
{
    const char *hint = error_get_hint(reason);
    member_go_on(member);
    member->halt = halt;
    member->halt_at = at;
    member->halted = g_get_real_time();
    member->message = g_utf8_make_valid(reason->message, -1);
    member->hint = hint ? g_utf8_make_valid(hint, -1) : NULL;
    if (halt == HALT_LOST)
        member->at[SIDE_LIVE] = member->at[SIDE_STAGED] = 0;
}

json_t *member_to_json(const Member *member)
{
    return json_pack("{ss ss so* sb sI sb sb sb sb si sI ss* ss* sI}", "name", member->name, "target",
                     member->target, "shape", member->shape ? shape_to_json(member->shape) : NULL, "alike",
                     member->is_alike, "whole_from", (json_int_t)member->whole_from, "paused",
                     member->is_paused, "wants_copy", member->wants_copy, "may_reshape", member->may_reshape,
                     "may_overwrite", member->may_overwrite, "halt", (int)member->halt, "halt_at",
                     (json_int_t)member->halt_at, "message", member->message, "hint", member->hint, "halted",
                     (json_int_t)member->halted);
}

static bool flag_in(const json_t *json, const char *key)
{
    return json_is_true(json_object_get(json, key));
}

Member *member_from_json(json_t *json)
{
    const char *name, *target, *message = NULL, *hint = NULL;
    json_t *stored = NULL;
    json_int_t whole_from, halt, halt_at, halted;
    if (json_unpack(json, "{ss ss s?o sI sI sI s?s s?s sI}", "name", &name, "target", &target, "shape",
                    &stored, "whole_from", &whole_from, "halt", &halt, "halt_at", &halt_at, "message",
                    &message, "hint", &hint, "halted", &halted) != 0)
        return NULL;
    Shape *shape = stored ? shape_from_json(stored) : NULL;
    if (stored && !shape)
        return NULL;
    Member *member = g_new(Member, 1);
    *member = (Member){.name = g_strdup(name),
                       .target = g_strdup(target),
                       .shape = shape,
                       .is_alike = flag_in(json, "alike"),
                       .whole_from = whole_from,
                       .is_paused = flag_in(json, "paused"),
                       .wants_copy = flag_in(json, "wants_copy"),
                       .may_reshape = flag_in(json, "may_reshape"),
                       .may_overwrite = flag_in(json, "may_overwrite"),
                       .halt = (Halt)CLAMP(halt, HALT_NONE, HALT_LOST),
                       .halt_at = halt_at,
                       .message = g_strdup(message),
                       .hint = g_strdup(hint),
                       .halted = halted};
    return member;
}
