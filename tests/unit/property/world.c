#include "property/world.h"

#include "check.h"
#include "mart/refresh.h"

static uint32_t setting(const char *name, uint32_t otherwise)
{
    const char *text = g_getenv(name);
    return text ? (uint32_t)g_ascii_strtoull(text, NULL, 10) : otherwise;
}

static bool play_seeds(uint32_t usual, bool has_loans, PlayRound play, void *tally)
{
    uint32_t rounds = usual;
#ifdef __SANITIZE_ADDRESS__
    rounds = (rounds + 2) / 3; /* Each takes three times as long, and the plain build runs them all. */
#endif
    rounds = setting("DAYBOOK_PROPERTY_ROUNDS", rounds);
    uint32_t first = setting("DAYBOOK_PROPERTY_SEED", 1);
    for (uint32_t i = 0; i < rounds; i++)
        play(first + i, has_loans, tally);
    return first == 1 && rounds >= usual;
}

bool world_play_rounds(uint32_t plain, uint32_t with_loans, PlayRound play, void *tally)
{
    bool played_plain = play_seeds(plain, false, play, tally);
    return play_seeds(with_loans, true, play, tally) && played_plain;
}

World *world_new(uint32_t seed, bool has_loans)
{
    g_autoptr(GError) error = NULL;
    World *world = g_new0(World, 1);
    world->dice = g_rand_new_with_seed(seed);
    world->folder = g_dir_make_tmp("daybook-property-XXXXXX", &error);
    assert_no_error(error);
    world->recipes = g_array_new(FALSE, FALSE, sizeof(Recipe));
    world->days = g_array_new(FALSE, FALSE, sizeof(Day));
    world->other_dates = g_ptr_array_new_with_free_func(g_free);
    world->names = g_string_chunk_new(1024);
    world_plan_days(world);
    world_write_model(world, has_loans);
    return world;
}

static void keep_problem(const GError *problem, void *kept)
{
    if (!*(GError **)kept)
        *(GError **)kept = g_error_copy(problem);
}

bool world_load(const Model *model, GError **error)
{
    g_autoptr(GError) problem = NULL;
    RefreshOptions options = {
        .accept = true, .from = DATE_MIN, .to = DATE_MAX, .on_problem = keep_problem, .data = &problem};
    RefreshSummary summary = {0};
    if (!refresh_cube(model, model->cubes->pdata[0], &options, &summary, error))
        return false;
    if (!problem)
        return true;
    g_propagate_error(error, g_steal_pointer(&problem));
    return false;
}

void world_free(World *world)
{
    g_clear_pointer(&world->model, model_free);
    json_decref(world->spelling);
    g_ptr_array_unref(world->other_dates);
    g_string_chunk_free(world->names);
    g_array_unref(world->days);
    g_array_unref(world->recipes);
    g_free(world->folder);
    g_rand_free(world->dice);
    g_free(world);
}
