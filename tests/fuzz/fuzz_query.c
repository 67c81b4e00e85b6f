/* Any bytes as a request: read, checked against the model and some roles, and given its dates. */
#include "fuzz.h"
#include "query/query.h"

#include <string.h>

/* With a leap day, month ends, a run of days, and gaps both short and long. */
static GArray *loaded_dates(void)
{
    static const Civil days[] = {{2024, 2, 29},  {2025, 12, 31}, {2026, 10, 1},  {2026, 10, 31},
                                 {2026, 11, 15}, {2026, 11, 27}, {2026, 11, 30}, {2026, 12, 28},
                                 {2026, 12, 29}, {2026, 12, 30}};
    GArray *loaded = g_array_new(FALSE, FALSE, sizeof(Date));
    for (size_t i = 0; i < G_N_ELEMENTS(days); i++) {
        Date date = date_from_civil(days[i]);
        g_array_append_val(loaded, date);
    }
    return loaded;
}

static void parse_as(const User *user, const CubeModel *cube, const json_t *request, const GArray *loaded)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Rights) rights = rights_new(fuzz_model(), cube, user);
    g_autoptr(Query) query = query_parse(rights, request, loaded, &error);
    fuzz_check_outcome(query, error);
}

static void parse_as_users(const CubeModel *cube, const json_t *request, const GArray *loaded)
{
    static const char *const role_lists[][4] = {{"trainee"}, {"regional", "collector", "trainee"}};
    json_auto_t *attributes = json_pack("{s[ss]s[s]}", "region", "North", "South", "floor", "30");
    for (size_t i = 0; i < G_N_ELEMENTS(role_lists); i++) {
        g_autoptr(User) user = user_new("someone", role_lists[i], attributes);
        parse_as(user, cube, request, loaded);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GError) error = NULL;
    json_auto_t *request = query_read_json((const char *)data, size, &error);
    const CubeModel *cube = request ? query_cube(fuzz_model(), request, &error) : NULL;
    fuzz_check_outcome(cube, error);
    if (!cube)
        return 0;
    g_autoptr(GArray) loaded = loaded_dates();
    g_autoptr(GArray) none = g_array_new(FALSE, FALSE, sizeof(Date));
    parse_as(NULL, cube, request, loaded);
    parse_as(NULL, cube, request, none);
    parse_as_users(cube, request, loaded);
    return 0;
}

/* Walks down from `json`, and stops at random. Gives the key of the last member of an object on the way. */
static json_t *pick_part(json_t *json, GRand *random, bool needs_container, const char **key)
{
    size_t size = json_is_array(json) ? json_array_size(json) : json_object_size(json);
    if (size == 0 || g_rand_int_range(random, 0, 4) == 0)
        return json;
    size_t index = (size_t)g_rand_int_range(random, 0, (int)size);
    json_t *part = json_array_get(json, index);
    if (!part) {
        void *member = json_object_iter(json);
        while (index--)
            member = json_object_iter_next(json, member);
        *key = json_object_iter_key(member);
        part = json_object_iter_value(member);
    }
    bool is_container = json_is_array(part) || json_is_object(part);
    return needs_container && !is_container ? json : pick_part(part, random, needs_container, key);
}

/* Grafts a part of one request onto another, since few changes to bytes leave JSON whole. */
size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other, size_t other_size,
                                 uint8_t *out, size_t room, unsigned int seed)
{
    json_auto_t *request = json_loadb((const char *)data, size, 0, NULL);
    json_auto_t *donor = json_loadb((const char *)other, other_size, 0, NULL);
    if (!request || !donor)
        return 0;
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    const char *own_key = "where", *donor_key = "where";
    json_t *place = pick_part(request, random, true, &own_key);
    json_t *graft = pick_part(donor, random, false, &donor_key);
    if (json_is_array(place))
        json_array_append(place, graft);
    else
        json_object_set(place, g_rand_boolean(random) ? own_key : donor_key, graft);
    size_t length = json_dumpb(request, (char *)out, room, JSON_COMPACT);
    return length <= room ? length : 0;
}
