#include "mart/job/wiring.h"

static json_t *pairs_as_json(const GArray *pairs)
{
    json_t *object = json_object();
    for (guint i = 0; i < pairs->len; i++) {
        const NamePair *pair = &g_array_index(pairs, NamePair, i);
        json_object_set_new(object, pair->from, pair->to ? json_string(pair->to) : json_null());
    }
    return object;
}

json_t *wiring_of_feed(const Feed *feed)
{
    return json_pack("[o o]", pairs_as_json(feed->rename), pairs_as_json(feed->set));
}

static const Slot *find_stored_as(const Schema *schema, const char *name)
{
    for (size_t i = 0; i < schema->n_slots; i++)
        if (g_ascii_strcasecmp(schema->slots[i].stored_as, name) == 0)
            return &schema->slots[i];
    return NULL;
}

/* Keeps the entries for the slots that `find` finds in `stored` and that `wanted` has, by their stored names.
 * An entry that gives a column its own name says nothing. */
static json_t *restate(json_t *wiring, const Slot *(*find)(const Schema *, const char *),
                       const Schema *stored, const Schema *wanted)
{
    json_t *renames = json_object(), *settings = json_object(), *value;
    const char *name;
    json_object_foreach(json_array_get(wiring, 0), name, value)
    {
        const Slot *slot = json_is_string(value) ? find(stored, json_string_value(value)) : NULL;
        if (slot && schema_find(wanted, slot->name) && g_ascii_strcasecmp(name, slot->stored_as) != 0)
            json_object_set_new(renames, name, json_string(slot->stored_as));
    }
    json_object_foreach(json_array_get(wiring, 1), name, value)
    {
        const Slot *slot = find(stored, name);
        if (slot && schema_find(wanted, slot->name))
            json_object_set(settings, slot->stored_as, value);
    }
    return json_pack("[o o]", renames, settings);
}

json_t *wiring_for_schema(const Feed *feed, const Schema *stored)
{
    json_auto_t *today = wiring_of_feed(feed);
    return restate(today, schema_find, stored, stored);
}

bool wiring_agrees(json_t *recorded, const Feed *feed, const Schema *stored, const Schema *wanted)
{
    json_auto_t *then = restate(recorded, find_stored_as, stored, wanted);
    json_auto_t *now = wiring_for_schema(feed, stored);
    return json_equal(then, now);
}
