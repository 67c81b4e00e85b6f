/* What was fetched stays as it was, whatever is done to the file. */
#include "check.h"
#include "cube/store/file_map.h"
#include "scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    SIZE = 1000000,
    FETCHED = 300000,
    LATER = 900000, /* an offset */
};

static int set_up(void **state)
{
    g_autofree char *bytes = g_strnfill(SIZE, 'a');
    *state = scratch_file(bytes, SIZE);
    return 0;
}

static int tear_down(void **state)
{
    unlink(*state);
    g_free(*state);
    return 0;
}

static FileMap *open_and_fetch(const char *path)
{
    FileMap *map = file_map_open(path);
    assert_int_equal(file_map_size(map), SIZE);
    assert_true(file_map_fetch(map, 0, FETCHED));
    return map;
}

static void assert_unchanged(const FileMap *map)
{
    g_autofree char *expected = g_strnfill(FETCHED, 'a');
    assert_memory_equal(file_map_data(map), expected, FETCHED);
}

/* It closes `fd`. */
static void overwrite(int fd)
{
    g_autofree char *bytes = g_strnfill(SIZE, 'b');
    assert_int_equal(write(fd, bytes, SIZE), SIZE);
    close(fd);
}

static void assert_only_later_fetches_see_the_write(FileMap *map)
{
    assert_true(file_map_fetch(map, 0, SIZE));
    assert_unchanged(map);
    assert_int_equal(file_map_data(map)[LATER], 'b');
    file_map_close(map);
}

static void a_writer_is_counted_and_changes_nothing_that_was_fetched(void **state)
{
    FileMap *first = open_and_fetch(*state), *second = open_and_fetch(*state);
    unsigned before = file_map_intrusions();
    overwrite(open(*state, O_WRONLY));
    assert_int_equal(file_map_intrusions(), before + 2);
    assert_only_later_fetches_see_the_write(first);
    assert_only_later_fetches_see_the_write(second);
}

static void one_that_was_there_first_is_counted_when_it_leaves(void **state)
{
    int fd = open(*state, O_WRONLY);
    unsigned before = file_map_intrusions();
    FileMap *map = open_and_fetch(*state);
    assert_int_equal(file_map_intrusions(), before);
    overwrite(fd);
    assert_int_equal(file_map_intrusions(), before + 1);
    assert_only_later_fetches_see_the_write(map);
}

static void a_file_that_is_cut_short_only_fails_later_fetches(void **state)
{
    FileMap *map = open_and_fetch(*state);
    assert_int_equal(truncate(*state, 0), 0);
    assert_unchanged(map);
    assert_false(file_map_fetch(map, LATER, 1));
    file_map_close(map);

    map = file_map_open(*state);
    assert_int_equal(file_map_size(map), 0);
    file_map_close(map);
}

static void reading_and_removing_are_no_intrusion(void **state)
{
    FileMap *map = open_and_fetch(*state);
    unsigned before = file_map_intrusions();
    close(open(*state, O_RDONLY));
    assert_int_equal(unlink(*state), 0);
    assert_int_equal(file_map_intrusions(), before);
    assert_true(file_map_fetch(map, LATER, 1));
    assert_int_equal(file_map_data(map)[LATER], 'a');
    file_map_close(map);
    assert_null(file_map_open(*state));
    assert_int_equal(errno, ENOENT);
}

/* It comes last, since the limit cannot be raised again. */
static void there_may_be_more_maps_than_descriptors(void **state)
{
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){32, 32}), 0);
    FileMap *maps[40];
    for (size_t i = 0; i < G_N_ELEMENTS(maps); i++)
        maps[i] = open_and_fetch(*state);
    overwrite(open(*state, O_WRONLY));
    for (size_t i = 0; i < G_N_ELEMENTS(maps); i++) {
        assert_true(file_map_fetch(maps[i], 0, SIZE));
        assert_unchanged(maps[i]);
        file_map_close(maps[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_writer_is_counted_and_changes_nothing_that_was_fetched),
        FIXTURE_TEST(one_that_was_there_first_is_counted_when_it_leaves),
        FIXTURE_TEST(a_file_that_is_cut_short_only_fails_later_fetches),
        FIXTURE_TEST(reading_and_removing_are_no_intrusion),
        FIXTURE_TEST(there_may_be_more_maps_than_descriptors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
