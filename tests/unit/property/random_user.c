#include "property/random_user.h"

static json_t *as_text(const json_t *value)
{
    g_autofree char *dumped = json_dumps(value, JSON_ENCODE_ANY);
    return json_string(json_is_string(value) ? json_string_value(value) : dumped);
}

/* Moves a test's plain values into an attribute, and gives what stands for them. NULL if it has none. */
static json_t *take_values(json_t *test, json_t *attributes)
{
    if (json_is_object(test)) {
        void *first = json_object_iter(test);
        json_t *operand = take_values(json_object_iter_value(first), attributes);
        json_t *copy = operand ? json_copy(test) : NULL;
        if (copy)
            json_object_set_new(copy, json_object_iter_key(first), operand);
        return copy;
    }
    json_auto_t *values = json_array();
    json_auto_t *kept = json_array();
    for (size_t i = 0; i < (json_is_array(test) ? json_array_size(test) : 1); i++) {
        json_t *member = json_is_array(test) ? json_array_get(test, i) : test;
        if (json_is_null(member) || (json_is_string(member) && !json_string_length(member)))
            json_array_append(kept, member);
        else
            json_array_append_new(values, as_text(member));
    }
    if (!json_array_size(values))
        return NULL;
    g_autofree char *name = g_strdup_printf("a%zu", json_object_size(attributes));
    json_object_set(attributes, name, values);
    json_array_append_new(kept, json_pack("{ss}", "user", name));
    return json_incref(json_array_size(kept) == 1 ? json_array_get(kept, 0) : kept);
}

/* Gives a role's spelling of the condition. At times the user lacks an attribute, and then the condition
 * itself is changed to match nothing there. */
static json_t *with_attributes(GRand *dice, json_t *condition, json_t *attributes)
{
    json_t *spelling = json_copy(condition);
    const char *name = NULL;
    json_t *test = NULL;
    json_object_foreach(condition, name, test)
    {
        if (g_str_equal(name, "any") || g_str_equal(name, "all")) {
            json_t *parts = json_array();
            for (size_t i = 0; i < json_array_size(test); i++)
                json_array_append_new(parts, with_attributes(dice, json_array_get(test, i), attributes));
            json_object_set_new(spelling, name, parts);
            continue;
        }
        g_autofree char *attribute = g_strdup_printf("a%zu", json_object_size(attributes));
        json_t *filled = chance(dice, 60) ? take_values(test, attributes) : NULL;
        if (filled)
            json_object_set_new(spelling, name, filled);
        if (filled && chance(dice, 12)) {
            json_object_set_new(attributes, attribute, json_array());
            json_object_set_new(condition, name, json_array());
        }
    }
    return spelling;
}

static void add_rows(World *world, const char *key, json_t *grant, json_t *spelling, json_t *attributes)
{
    world->avoids_worst = g_str_equal(key, "where");
    json_t *condition = random_condition(world);
    if (chance(world->dice, 60))
        condition = json_pack("{s[ooo]}", "any", condition, random_condition(world), random_condition(world));
    world->avoids_worst = false;
    json_object_set_new(spelling, key, with_attributes(world->dice, condition, attributes));
    json_object_set_new(grant, key, condition);
}

RandomUser random_user(World *world)
{
    g_ptr_array_set_size(world->other_dates, 0);
    RandomUser user = {.roles = json_pack("{s{s{}}}", "not_theirs", "book"), .grants = json_array()};
    json_auto_t *attributes = json_object();
    const char *names[] = {"first", "second", "third", NULL};
    names[PICK(world->dice, int, 1, 1, 2, 2, 3)] = NULL;
    for (const char **name = names; *name; name++) {
        json_t *hidden = json_array();
        for (int count = PICK(world->dice, int, 0, 0, 1, 2); count > 0; count--) {
            const Field *field = world->cube->fields->pdata[below(world->dice, world->cube->columns->len)];
            if (field->column != world->cube->date)
                json_array_append_new(hidden, json_string(field->name));
        }
        json_t *grant = json_pack("{so}", "hide", hidden), *spelling = json_copy(grant);
        if (chance(world->dice, 85))
            add_rows(world, "where", grant, spelling, attributes);
        if (chance(world->dice, 35))
            add_rows(world, "detail", grant, spelling, attributes);
        json_array_append_new(user.grants, grant);
        json_object_set_new(user.roles, *name, json_pack("{so}", "book", spelling));
    }
    user.user = user_new("someone", names, attributes);
    return user;
}

void random_user_clear(RandomUser *user)
{
    user_free(user->user);
    json_decref(user->roles);
    json_decref(user->grants);
}

/* Adds every word of some JSON to a set, and the words of each band, derived column and measure that those
 * name. No value in a random world is spelled like a name. */
static void add_words(const World *world, const json_t *json, bool with_counted, GHashTable *words)
{
    g_autofree char *text = json_dumps(json, JSON_ENCODE_ANY);
    g_auto(GStrv) found = g_regex_split_simple("\\W+", text, 0, 0);
    for (char **word = found; *word; word++) {
        if (!g_hash_table_add(words, g_strdup(*word)))
            continue;
        if (with_counted && g_str_equal(*word, "borrower_bucket"))
            add_words(world, json_object_get(world->spelling, "loans"), true, words);
        static const char *const sections[] = {"derived", "bands", "measures"};
        for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
            json_auto_t *definition =
                json_copy(json_object_get(json_object_get(world->spelling, sections[i]), *word));
            if (definition && !with_counted) {
                json_object_del(definition, "count");
                json_object_del(definition, "distinct");
            }
            if (definition)
                add_words(world, definition, with_counted, words);
        }
    }
}

static bool has_any(GHashTable *words, const json_t *names)
{
    for (size_t i = 0; i < json_array_size(names); i++)
        if (g_hash_table_contains(words, json_string_value(json_array_get(names, i))))
            return true;
    return false;
}

static GHashTable *words_of(const World *world, const json_t *json, bool with_counted)
{
    GHashTable *words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    add_words(world, json, with_counted, words);
    return words;
}

json_t *random_user_rows(const RandomUser *user, const World *world, const json_t *query, bool *hides_key)
{
    const json_t *key = json_object_get(world->spelling, "key");
    g_autoptr(GHashTable) touched = words_of(world, query, true);
    g_autoptr(GHashTable) revealed = words_of(world, query, false);
    g_autoptr(GHashTable) keys = words_of(world, key ? key : json_null(), true);
    const Field *borrower = world->cube->borrower;
    bool is_detail = json_object_get(query, "list") || has_any(revealed, key) ||
                     (borrower && g_hash_table_contains(revealed, borrower->name));
    json_auto_t *choices = json_array();
    *hides_key = false;
    for (size_t i = 0; i < json_array_size(user->grants); i++) {
        const json_t *grant = json_array_get(user->grants, i), *hidden = json_object_get(grant, "hide");
        if (has_any(touched, hidden))
            continue;
        *hides_key |= has_any(keys, hidden);
        json_array_append_new(choices, json_pack("{s[O*O*]}", "all", json_object_get(grant, "where"),
                                                 is_detail ? json_object_get(grant, "detail") : NULL));
    }
    return json_array_size(choices) ? json_pack("{sO}", "any", choices) : NULL;
}
