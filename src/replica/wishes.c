/* Each wish is a file in the replica's folder, named by its time. */
#include "replica/wishes.h"

#include "base/file.h"
#include "replica/replica.h"

#include <unistd.h>

enum {
    AWAIT_TRIES = 200,
    AWAIT_MICROS = 25000,
};

static const char *const KINDS[] = {"pause", "resume", "copy", "overwrite"};

static char *wishes_folder(const char *home, const char *replica)
{
    g_autofree char *folder = replica_folder(home, replica);
    return g_build_filename(folder, "wishes", NULL);
}

bool wish_make(const char *home, const char *replica, WishKind kind, const char *table, GError **error)
{
    g_autofree char *folder = wishes_folder(home, replica);
    g_autofree char *path = g_strdup_printf("%s/%020" G_GINT64_FORMAT "-%08x.%s", folder, g_get_real_time(),
                                            g_random_int(), KINDS[kind]);
    return file_make_folder(folder, error) && file_replace(path, table, error);
}

static void wish_clear(void *data)
{
    Wish *wish = data;
    g_free(wish->file);
    g_free(wish->table);
}

static int compare_wishes(const void *a, const void *b)
{
    return strcmp(((const Wish *)a)->file, ((const Wish *)b)->file);
}

GArray *wishes_read(const char *home, const char *replica)
{
    GArray *wishes = g_array_new(false, false, sizeof(Wish));
    g_array_set_clear_func(wishes, wish_clear);
    g_autofree char *folder = wishes_folder(home, replica);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        Wish wish = {.file = g_build_filename(folder, name, NULL)};
        const char *ending = strrchr(name, '.');
        while (ending && wish.kind < G_N_ELEMENTS(KINDS) && !g_str_equal(ending + 1, KINDS[wish.kind]))
            wish.kind++;
        if (ending && wish.kind < G_N_ELEMENTS(KINDS) &&
            g_file_get_contents(wish.file, &wish.table, NULL, NULL))
            g_array_append_val(wishes, wish);
        else
            wish_clear(&wish);
    }
    g_array_sort(wishes, compare_wishes);
    return wishes;
}

void wish_forget(const Wish *wish)
{
    unlink(wish->file);
}

void wishes_await(const char *home, const char *replica)
{
    for (int tries = 0; tries < AWAIT_TRIES; tries++, g_usleep(AWAIT_MICROS)) {
        g_autoptr(GArray) wishes = wishes_read(home, replica);
        if (wishes->len == 0)
            return;
    }
}
