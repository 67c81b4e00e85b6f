/* What the cube writes, shares and refuses. Its answers are the property test's business. */
#include "base/file.h"
#include "check.h"
#include "cube/cube_writer.h"
#include "cube/store/pages.h"
#include "cube/store/store.h"

#include <stdio.h>
#include <sys/mman.h>

#define MODEL                                                                                                \
    "cubes:\n"                                                                                               \
    "  book:\n"                                                                                              \
    "    kind: snapshots\n"                                                                                  \
    "    date: day\n"                                                                                        \
    "    key: [id]\n"                                                                                        \
    "    columns: {day: date, id: text, city: text, owed: integer}\n"                                        \
    "    feeds: {all: {files: '*.csv'}}\n"                                                                   \
    "    hierarchies: {place: [city]}\n"                                                                     \
    "    measures: {owed: {sum: owed}}\n"

typedef struct {
    char *folder;
    Duck *duck;
    Model *model;
    CubeWriter *writer;
} Fixture;

static const CubeModel *book(const Fixture *fixture)
{
    return fixture->model->cubes->pdata[0];
}

static int set_up(void **state)
{
    Fixture *fixture = *state = g_new0(Fixture, 1);
    fixture->folder = g_dir_make_tmp("daybook-cube-XXXXXX", NULL);
    fixture->duck = duck_open(fixture->folder, NULL);
    fixture->model = model_parse(fixture->folder, MODEL, NULL);
    fixture->writer = cube_writer_open(book(fixture), fixture->folder, NULL, NULL);
    return 0;
}

static int tear_down(void **state)
{
    Fixture *fixture = *state;
    cube_writer_close(fixture->writer);
    model_free(fixture->model);
    duck_close(fixture->duck);
    file_remove_tree(fixture->folder, NULL);
    g_free(fixture->folder);
    g_free(fixture);
    return 0;
}

/* The keys from `first` up to `end`, each owing its number plus the day's. */
static void add_day(Fixture *fixture, Date day, int first, int end)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *select =
        g_strdup_printf("SELECT DATE '%s', 'key ' || range, 'city ' || range %% 7, range + %d "
                        "FROM range(%d, %d) ORDER BY hash(range + %d)",
                        date_text(day).text, day, first, end, day);
    cube_writer_add(fixture->writer, fixture->duck, select, day, day, &error);
    assert_no_error(error);
}

static Cube *open_cube(const Fixture *fixture, GError **error)
{
    g_autofree char *manifest = cube_writer_manifest(fixture->writer);
    return cube_open(book(fixture), fixture->folder, manifest, NULL, error);
}

/* Reopens the writer, perhaps for another model. */
static void reopen(Fixture *fixture, const char *yaml)
{
    g_autofree char *manifest = cube_writer_manifest(fixture->writer);
    cube_writer_close(fixture->writer);
    model_free(fixture->model);
    fixture->model = model_parse(fixture->folder, yaml, NULL);
    fixture->writer = cube_writer_open(book(fixture), fixture->folder, manifest, NULL);
}

/* The cube is told that these are the loaded dates. Takes `gone`, which may be NULL. */
static Result *run_on(Cube *cube, const json_t *request, const Date *days, guint n_days, GArray *gone,
                      GError **error)
{
    g_autoptr(GArray) loaded = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(Date)), days, n_days);
    g_autoptr(Rights) rights = rights_new(NULL, cube->model, NULL);
    g_autoptr(Query) query = query_parse(rights, request, loaded, error);
    query->gone = gone;
    return cube_run(cube, query, NULL, error);
}

static int64_t owed_on(Cube *cube, Date day, GError **error)
{
    json_auto_t *request =
        json_pack("{ss s[s] s[s]}", "cube", "book", "measures", "owed", "skip", "aggregates");
    g_autoptr(Result) result = run_on(cube, request, &day, 1, NULL, error);
    return result ? (int64_t)table_row(result->tables->pdata[0], 0)->number : -1;
}

static void dates_share_a_base_until_their_keys_drift(void **state)
{
    Fixture *fixture = *state;
    add_day(fixture, 1, 0, 10000);
    add_day(fixture, 2, 100, 10100);
    add_day(fixture, 3, 5000, 15000);
    g_autoptr(Cube) cube = open_cube(fixture, NULL);
    const Part *leaning = cube->segments[1]->parts;
    assert_ptr_equal(cube->segments[1]->base, cube->segments[0]);
    assert_true(part_borrows(leaning, 1) && part_borrows(leaning, 2) && !part_borrows(leaning, 3));
    assert_int_equal(leaning[1].rows, 100);
    assert_null(cube->segments[2]->base);
    assert_int_equal(owed_on(cube, 2, NULL), (102 + 10101) * 10000 / 2);
}

/* An id and a city could make nine times as many groups as there are, so each thread numbers its groups at
 * first, and moves them to their places part of the way through. */
static void groups_that_prove_dense_keep_their_figures(void **state)
{
    Fixture *fixture = *state;
    Date day = 1;
    add_day(fixture, day, 0, 300000);
    g_autoptr(Cube) cube = open_cube(fixture, NULL);
    json_auto_t *request =
        json_pack("{s[ss] s[s] s[s]}", "by", "id", "city", "measures", "owed", "order", "owed");
    g_autoptr(Result) result = run_on(cube, request, &day, 1, NULL, NULL);
    assert_int_equal(result->count, 300000);
    for (size_t i = 0; i < 300000; i++) {
        const Value *row = table_row(result->tables->pdata[0], i);
        assert_int_equal(g_ascii_strtoull(row[0].text + strlen("key "), NULL, 10), i);
        assert_int_equal(row[1].text[strlen("city ")] - '0', i % 7);
        assert_int_equal(row[2].number, i + 1);
    }
}

static void correcting_a_base_leaves_the_dates_that_lean_on_it(void **state)
{
    Fixture *fixture = *state;
    add_day(fixture, 1, 0, 10000);
    add_day(fixture, 2, 0, 10000);
    g_autoptr(Cube) before = open_cube(fixture, NULL);
    add_day(fixture, 1, 0, 10);
    g_autoptr(Cube) after = open_cube(fixture, NULL);
    g_auto(GStrv) files = cube_writer_files(fixture->writer);
    assert_string_equal(after->segments[1]->file->path, before->segments[1]->file->path);
    assert_true(g_strv_contains((const char *const *)files, manifest_entry(before->manifest, 0)->rows));
    assert_int_equal(owed_on(after, 1, NULL), 55);
    assert_int_equal(owed_on(after, 2, NULL), (2 + 10001) * 10000 / 2);
}

static void texts_keep_their_codes_and_their_order_across_leaves(void **state)
{
    Fixture *fixture = *state;
    add_day(fixture, 1, 0, 9000);
    g_autoptr(Cube) first = open_cube(fixture, NULL);
    add_day(fixture, 2, 0, 10000);
    add_day(fixture, 3, 0, 10010);
    add_day(fixture, 4, 0, 10020);
    g_autoptr(Cube) cube = open_cube(fixture, NULL);
    Dictionary *keys = cube->dictionaries[1];
    assert_int_equal(keys->n_leaves, 3);
    assert_int_equal(keys->count, 10020);
    assert_int_equal(dictionary_find(keys, "key 42"), dictionary_find(first->dictionaries[1], "key 42"));
    dictionary_ranks(keys);
    for (size_t i = 1; i < keys->count; i++)
        assert_true(
            strcmp(dictionary_text(keys, keys->ranked[i - 1]), dictionary_text(keys, keys->ranked[i])) < 0);
}

static void a_changed_byte_is_an_error_and_never_an_answer(void **state)
{
    Fixture *fixture = *state;
    add_day(fixture, 1, 0, 10000);
    g_autoptr(Cube) sound = open_cube(fixture, NULL);
    FILE *file = fopen(sound->segments[0]->file->path, "r+b");
    const Region *owed = &sound->segments[0]->parts->columns[3]->region;
    assert_int_equal(fseek(file, (long)owed->extent.offset + 5000, SEEK_SET), 0);
    assert_int_not_equal(fputc(~owed->data[5000], file), EOF);
    assert_int_equal(fclose(file), 0);
    g_autoptr(GError) error = NULL;
    g_autoptr(Cube) cube = open_cube(fixture, NULL);
    assert_int_equal(owed_on(cube, 1, &error), -1);
    assert_true(g_error_matches(error, DAYBOOK_ERROR, DAYBOOK_ERROR_UNBUILT));
}

static void drop_pages(const Segment *segment)
{
    const FileMap *map = segment->file->map;
    pages_review();
    unsigned before = pages_era();
    assert_int_equal(madvise((void *)file_map_data(map), file_map_size(map), MADV_DONTNEED), 0);
    pages_review();
    assert_int_not_equal(pages_era(), before);
}

/* Only a disk could change a leased file, so the checksum is changed in its place. */
static void a_strip_is_checked_again_once_its_own_file_has_lost_pages(void **state)
{
    Fixture *fixture = *state;
    add_day(fixture, 1, 0, 1000000);
    g_autoptr(Cube) cube = open_cube(fixture, NULL);
    g_autoptr(Cube) other = open_cube(fixture, NULL);
    int64_t owed = owed_on(other, 1, NULL);
    assert_int_equal(owed, 1000001LL * 1000000 / 2);
    assert_int_equal(owed_on(cube, 1, NULL), owed);
    cube->segments[0]->parts->columns[3]->region.extent.checksum++;
    drop_pages(other->segments[0]);
    assert_int_equal(owed_on(cube, 1, NULL), owed);

    drop_pages(cube->segments[0]);
    g_autoptr(GError) error = NULL;
    assert_int_equal(owed_on(cube, 1, &error), -1);
    assert_true(g_error_matches(error, DAYBOOK_ERROR, DAYBOOK_ERROR_UNBUILT));
}

static void a_missing_file_is_built_again_with_those_that_lean_on_it(void **state)
{
    Fixture *fixture = *state;
    add_day(fixture, 1, 0, 1000);
    add_day(fixture, 2, 0, 1000);
    add_day(fixture, 3, 5000, 6000);
    g_autoptr(Cube) cube = open_cube(fixture, NULL);
    assert_int_equal(remove(cube->segments[0]->file->path), 0);
    reopen(fixture, MODEL);
    assert_false(cube_writer_has(fixture->writer, 1, NULL, NULL));
    assert_false(cube_writer_has(fixture->writer, 2, NULL, NULL));
    assert_true(cube_writer_has(fixture->writer, 3, NULL, NULL));
}

static void a_new_band_rebuilds_only_the_aggregates(void **state)
{
    Fixture *fixture = *state;
    add_day(fixture, 1, 0, 1000);
    g_autoptr(Cube) before = open_cube(fixture, NULL);
    reopen(fixture, MODEL "    bands: {size: {of: owed, from: [0, 500]}}\n");
    assert_true(cube_writer_update(fixture->writer, NULL));
    g_autoptr(Cube) after = open_cube(fixture, NULL);
    assert_string_equal(after->segments[0]->file->path, before->segments[0]->file->path);
    assert_true(after->aggregates[0]->n_parts > before->aggregates[0]->n_parts);
}

static void a_new_column_makes_the_cube_stale(void **state)
{
    Fixture *fixture = *state;
    add_day(fixture, 1, 0, 10);
    g_autofree char *manifest = cube_writer_manifest(fixture->writer);
    reopen(fixture, MODEL "    derived: {twice: {type: integer, sql: owed * 2}}\n");
    g_autoptr(GError) error = NULL;
    assert_null(cube_open(book(fixture), fixture->folder, manifest, NULL, &error));
    assert_true(g_error_matches(error, DAYBOOK_ERROR, DAYBOOK_ERROR_STALE));
    assert_false(cube_writer_has(fixture->writer, 1, NULL, NULL));
}

#define LOANS MODEL "    bands: {bucket: {of: owed, from: [0, 1]}}\n    loans: {dpd: owed, bucket: bucket}\n"

static void a_hollow_date_keeps_its_events_and_is_never_read_as_empty(void **state)
{
    Fixture *fixture = *state;
    reopen(fixture, LOANS);
    for (Date day = 1; day <= 3; day++)
        add_day(fixture, day, 0, 100);
    cube_writer_set_aside(fixture->writer, 1, 2);
    reopen(fixture, LOANS);
    assert_false(cube_writer_has(fixture->writer, 2, NULL, NULL));
    for (Date day = 1; day <= 3; day++)
        assert_false(cube_writer_lacks_events(fixture->writer, day));
    g_autoptr(GError) error = NULL;
    g_autoptr(Cube) cube = open_cube(fixture, NULL);
    assert_int_equal(owed_on(cube, 3, NULL), (3 + 102) * 100 / 2);
    assert_int_equal(owed_on(cube, 2, &error), -1);
    assert_int_equal(error->code, DAYBOOK_ERROR_STALE);

    add_day(fixture, 1, 0, 50);
    assert_false(cube_writer_lacks_events(fixture->writer, 1));
    assert_true(cube_writer_update(fixture->writer, NULL));
    assert_true(cube_writer_lacks_events(fixture->writer, 2));
    assert_false(cube_writer_lacks_events(fixture->writer, 3));
}

/* The one measure of a query on the first two days of 1970, of which the second may be gone. */
static Value figure_of(const Fixture *fixture, const char *measure, bool is_gone, GError **error)
{
    g_autoptr(Cube) cube = open_cube(fixture, NULL);
    json_auto_t *request = json_pack("{s[s]}", "measures", measure);
    GArray *gone = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(Date)), &(Date){1}, is_gone);
    g_autoptr(Result) result = run_on(cube, request, (Date[]){0, 1}, 2, gone, error);
    return result ? *table_row(result->tables->pdata[0], 0) : VALUE_NONE;
}

static void a_summary_is_read_only_for_gone_dates_and_the_figures_that_it_has(void **state)
{
    Fixture *fixture = *state;
    g_autoptr(GString) yaml = g_string_new(MODEL);
    g_string_replace(
        yaml, "{owed: {sum: owed}}",
        "{owed: {sum: owed, over_time: sum}, some: {sum: owed, where: {city: x}, over_time: sum}}", 1);
    reopen(fixture, yaml->str);
    add_day(fixture, 0, 0, 100);
    g_autoptr(GPtrArray) figures = g_ptr_array_new();
    g_ptr_array_add(figures, book(fixture)->measures->pdata[0]);
    CubeSummary summary = {0, 30, "stamp", figures,
                           "SELECT DATE '1970-01-01', NULL, 'city ' || range, NULL, 50, 50, 50, "
                           "-100000000000000000001::DECIMAL(38, 0) FROM range(3)"};
    assert_true(cube_writer_add_summary(fixture->writer, fixture->duck, &summary, NULL));
    assert_true(figure_of(fixture, "owed", true, NULL).number == -3 * (power_of_ten(20) + 1));
    for (int is_gone = 0; is_gone < 2; is_gone++) {
        g_autoptr(GError) error = NULL;
        figure_of(fixture, is_gone ? "some" : "owed", is_gone, &error);
        assert_true(g_error_matches(error, DAYBOOK_ERROR, DAYBOOK_ERROR_STALE));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(dates_share_a_base_until_their_keys_drift),
        FIXTURE_TEST(groups_that_prove_dense_keep_their_figures),
        FIXTURE_TEST(correcting_a_base_leaves_the_dates_that_lean_on_it),
        FIXTURE_TEST(texts_keep_their_codes_and_their_order_across_leaves),
        FIXTURE_TEST(a_changed_byte_is_an_error_and_never_an_answer),
        FIXTURE_TEST(a_strip_is_checked_again_once_its_own_file_has_lost_pages),
        FIXTURE_TEST(a_missing_file_is_built_again_with_those_that_lean_on_it),
        FIXTURE_TEST(a_new_band_rebuilds_only_the_aggregates),
        FIXTURE_TEST(a_new_column_makes_the_cube_stale),
        FIXTURE_TEST(a_hollow_date_keeps_its_events_and_is_never_read_as_empty),
        FIXTURE_TEST(a_summary_is_read_only_for_gone_dates_and_the_figures_that_it_has),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
