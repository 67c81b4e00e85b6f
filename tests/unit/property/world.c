#include "property/world.h"

#include "check.h"

World *world_new(uint32_t seed)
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
    world_write_model(world);
    return world;
}

void world_free(World *world)
{
    g_clear_pointer(&world->model, model_free);
    g_ptr_array_unref(world->other_dates);
    g_string_chunk_free(world->names);
    g_array_unref(world->days);
    g_array_unref(world->recipes);
    g_free(world->folder);
    g_rand_free(world->dice);
    g_free(world);
}
