#include "check.h"
#include "scratch.h"

#include "base/duck.h"
#include "base/file.h"

#include "mart/catalog_sql.h"
#include "mart/lock.h"
#include "mart/mart_view.h"
#include "mart/part.h"
#include "mart/part_sql.h"
#include "mart/refresh.h"
#include "mart/report.h"
#include "mart/run.h"
#include "query/output.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

/* The scripts of earlier formats, as the build embeds them. */
extern const char mart_catalog_sql[], mart_catalog_2_sql[], mart_catalog_3_sql[], mart_catalog_4_sql[];

typedef struct {
    char *folder;
    Model *model;
    const CubeModel *cube;
    Catalog *catalog;
} Fixture;

static int set_up(void **state)
{
    Fixture *fixture = *state = g_new0(Fixture, 1);
    /* DuckDB would read the brackets as a pattern. */
    fixture->folder = g_dir_make_tmp("daybook-[catalog]-XXXXXX", NULL);
    fixture->model = model_parse(fixture->folder,
                                 "cubes:\n"
                                 "  book:\n"
                                 "    kind: snapshots\n"
                                 "    date: as_of\n"
                                 "    key: [id]\n"
                                 "    undo_for: 0 days\n"
                                 "    columns: {as_of: date, id: text, amount: integer}\n"
                                 "    feeds: {all: {files: book.csv}}\n"
                                 "    measures: {amount: {sum: amount}}\n",
                                 NULL);
    fixture->cube = fixture->model->cubes->pdata[0];
    fixture->catalog = catalog_open(fixture->model->home, NULL);
    return fixture->catalog ? 0 : -1;
}

static int tear_down(void **state)
{
    Fixture *fixture = *state;
    g_clear_pointer(&fixture->catalog, catalog_close);
    model_free(fixture->model);
    file_remove_tree(fixture->folder, NULL);
    g_free(fixture->folder);
    g_free(fixture);
    return 0;
}

static bool refresh(const Fixture *fixture, GError **error)
{
    RefreshOptions options = {.from = DATE_MIN, .to = DATE_MAX};
    return refresh_cube(fixture->model, fixture->cube, &options, &(RefreshSummary){0}, error);
}

static void load(const Fixture *fixture, int amount)
{
    g_autofree char *path = g_build_filename(fixture->folder, "book.csv", NULL);
    g_autofree char *text = g_strdup_printf("as_of,id,amount\n2026-12-30,a,%d\n", amount);
    assert_true(g_file_set_contents(path, text, -1, NULL));
    g_autoptr(GError) error = NULL;
    refresh(fixture, &error);
    assert_no_error(error);
}

static int64_t amount_in(const Fixture *fixture, const MartView *view)
{
    g_autoptr(GPtrArray) parts = mart_view_parts(view, fixture->cube, mart_view_dates(view, fixture->cube));
    g_autoptr(GString) sql = g_string_new("SELECT coalesce(sum(amount), -1)::BIGINT FROM (");
    parts_select_columns(parts, fixture->cube, fixture->cube->columns->len, sql);
    g_string_append_c(sql, ')');
    g_autoptr(Duck) duck = duck_open(fixture->folder, NULL);
    g_auto(duckdb_result) result = {0};
    g_autoptr(GError) error = NULL;
    duck_query(duck, sql->str, &result, &error);
    assert_no_error(error);
    return duckdb_value_int64(&result, 0, 0);
}

static int count_files(const Fixture *fixture, Area area)
{
    g_autofree char *folder = home_folder(fixture->model->home, area, "book");
    return (int)count_entries(folder);
}

static void a_view_keeps_its_version(void **state)
{
    const Fixture *fixture = *state;
    g_autoptr(MartView) empty = mart_view_open(fixture->catalog, fixture->model, NULL);
    load(fixture, 1);
    g_autoptr(MartView) first = mart_view_open(fixture->catalog, fixture->model, NULL);
    load(fixture, 2);
    g_autoptr(MartView) second = mart_view_open(fixture->catalog, fixture->model, NULL);

    assert_null(mart_view_manifest(empty, fixture->cube));
    assert_int_equal(amount_in(fixture, empty), -1);
    assert_int_equal(amount_in(fixture, first), 1);
    assert_int_equal(amount_in(fixture, second), 2);
    assert_int_equal(mart_view_version(second), 2);
}

static void a_refresh_that_changes_nothing_makes_no_version(void **state)
{
    const Fixture *fixture = *state;
    load(fixture, 1);
    load(fixture, 1);
    int64_t version;
    assert_true(catalog_version(fixture->catalog, &version, NULL));
    assert_int_equal(version, 1);
}

static void an_idle_reader_keeps_only_the_files_that_it_sees(void **state)
{
    const Fixture *fixture = *state;
    load(fixture, 1);
    int cube_files = count_files(fixture, AREA_CUBE);
    MartView *idle = mart_view_open(fixture->catalog, fixture->model, NULL);
    for (int amount = 2; amount <= 4; amount++)
        load(fixture, amount);
    assert_int_equal(count_files(fixture, AREA_MART), 2);
    assert_int_equal(amount_in(fixture, idle), 1);
    int held_cube_files = count_files(fixture, AREA_CUBE);

    mart_view_unref(idle);
    assert_true(refresh(fixture, NULL));
    assert_int_equal(count_files(fixture, AREA_MART), 1);
    assert_in_range(count_files(fixture, AREA_CUBE), cube_files, held_cube_files - 1);
}

static void what_a_killed_job_left_is_collected(void **state)
{
    const Fixture *fixture = *state;
    load(fixture, 1);
    for (Area area = AREA_MART; area <= AREA_STAGING; area++) {
        int before = count_files(fixture, area);
        g_autofree char *folder = home_folder(fixture->model->home, area, "book");
        g_autofree char *orphan = g_build_filename(folder, "orphan", NULL);
        assert_true(file_make_folder(folder, NULL) && g_file_set_contents(orphan, "", 0, NULL));
        assert_true(refresh(fixture, NULL));
        assert_int_equal(count_files(fixture, area), before);
    }
}

static void locks_die_with_their_process(void **state)
{
    const char *home = ((const Fixture *)*state)->model->home;
    pid_t child = fork();
    if (child == 0) {
        lock_version(home, 7, NULL);
        lock_post(lock_writer(home, "book", NULL), "halfway");
        (void)raise(SIGSTOP);
        _exit(0);
    }
    waitpid(child, NULL, WUNTRACED);
    g_autofree char *posting = lock_writer_posting(home, "book");
    bool held[] = {lock_versions_are_held(home, 7, 8), g_strcmp0(posting, "halfway") == 0,
                   lock_versions_are_held(home, 0, 7) || lock_versions_are_held(home, 8, 99)};
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);

    assert_true(held[0] && held[1]);
    assert_false(held[2]);
    assert_false(lock_versions_are_held(home, 0, 99) || lock_writer_posting(home, "book"));
}

static void a_cube_has_one_writer(void **state)
{
    const Fixture *fixture = *state;
    g_autoptr(Lock) writer = lock_writer(fixture->model->home, "book", NULL);
    g_autoptr(Lock) other = lock_writer(fixture->model->home, "other", NULL);
    g_autoptr(GError) error = NULL;
    assert_non_null(other);
    assert_false(refresh(fixture, &error));
    assert_contains(error->message, "another job on book is running");
}

static void a_newer_format_is_refused(void **state)
{
    const Fixture *fixture = *state;
    assert_true(catalog_run(fixture->catalog, "PRAGMA user_version = 99", NULL, NULL));
    g_autoptr(GError) error = NULL;
    assert_null(catalog_open(fixture->model->home, &error));
    assert_contains(error->message, "written by a newer daybook");
}

static void fold_nothing(sqlite3_context *context, G_GNUC_UNUSED int count, sqlite3_value **values)
{
    sqlite3_result_value(context, values[0]);
}

static void write_old_catalog(const char *path, const char *script)
{
    sqlite3 *old;
    assert_int_equal(sqlite3_open(path, &old), SQLITE_OK);
    sqlite3_create_function(old, "fold", 1, SQLITE_UTF8, NULL, fold_nothing, NULL, NULL);
    assert_int_equal(sqlite3_exec(old, script, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(old);
}

static void a_home_of_format_3_opens_with_its_rows(void **state)
{
    Fixture *fixture = *state;
    load(fixture, 1);
    g_autofree char *path = g_build_filename(fixture->model->home, "catalog.db", NULL);
    g_autofree char *old_path = g_build_filename(fixture->folder, "old.db", NULL);
    g_autofree char *script = g_strdup_printf(
        "%s%s%s PRAGMA user_version = 3; ATTACH '%s' AS new; UPDATE state SET version = 1;"
        "INSERT INTO schemas SELECT * FROM new.schemas; INSERT INTO manifests SELECT * FROM new.manifests;"
        "INSERT INTO cubes SELECT name, date_column FROM new.cubes;"
        "INSERT INTO cube_files SELECT * FROM new.cube_files;"
        "INSERT INTO parts SELECT id, cube, date, feed, input, file, rows, bytes, digest, schema, lookups,"
        " born, died FROM new.parts",
        mart_catalog_sql, mart_catalog_2_sql, mart_catalog_3_sql, path);
    write_old_catalog(old_path, script);
    g_clear_pointer(&fixture->catalog, catalog_close);
    assert_int_equal(rename(old_path, path), 0);

    fixture->catalog = catalog_open(fixture->model->home, NULL);
    assert_non_null(fixture->catalog);
    g_autoptr(GPtrArray) parts = parts_load(fixture->catalog, fixture->cube, NULL);
    assert_int_equal(parts->len, 1);
    assert_true(((const Part *)parts->pdata[0])->carried_from == NO_DATE);
    g_autoptr(MartView) before = mart_view_open(fixture->catalog, fixture->model, NULL);
    load(fixture, 2);
    g_autoptr(MartView) after = mart_view_open(fixture->catalog, fixture->model, NULL);
    assert_int_equal(amount_in(fixture, before), 1);
    assert_int_equal(amount_in(fixture, after), 2);
}

static void the_log_and_runs_of_format_4_gain_their_fields(void **state)
{
    Fixture *fixture = *state;
    g_autofree char *path = g_build_filename(fixture->folder, "catalog.db", NULL);
    g_autofree char *script = g_strconcat(
        mart_catalog_sql, mart_catalog_2_sql, mart_catalog_3_sql, mart_catalog_4_sql,
        "PRAGMA user_version = 4; INSERT INTO runs VALUES (7, 'book', 1, 1, 2, 'held', 'why');"
        "INSERT INTO parts VALUES (1, 'book', 0, 'cards', 'a.csv', 'f', 1, 1, 1, 1, '{}', 1, NULL, NULL);"
        "INSERT INTO batches (cube, version, started, finished, outcome, description) VALUES"
        " ('book', 1, 0, 0, 'loaded', ''), ('book', NULL, 0, 0, 'failed', 'bad'), ('book', 2, 0, 0, "
        "'undone', ''),"
        " ('book', NULL, 0, 0, 'closed', ''), ('core', NULL, 0, 0, 'equal', '');"
        "INSERT INTO reconciliations VALUES (5, 'core', 'loans', 0, 0, 0, 'equal', '', 0, 0, 0, 0, 0)",
        NULL);
    write_old_catalog(path, script);

    g_autoptr(Catalog) catalog = catalog_open(fixture->folder, NULL);
    assert_non_null(catalog);
    g_autoptr(Table) log = report_log(catalog, &(BatchFilter){0}, LOG_WEB, NULL);
    g_autoptr(GString) csv = g_string_new(NULL);
    output_table(csv, log, OUTPUT_CSV);
    g_string_replace(csv, "1970-01-01T00:00:00Z", "T", 0);
    const char *const expected[] = {",load,feed,cards,mart,book,T,T,day,insert,true,,0",
                                    ",load,feed,,mart,book,T,T,day,insert,false,bad,0",
                                    ",undo,mart,book,mart,book,T,T,day,update,true,,0",
                                    ",close,,,mart,book,T,T,day,,true,,0",
                                    ",reconcile,database,loans,database,,T,T,,,true,,0"};
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++)
        assert_contains(csv->str, expected[i]);
    g_auto(Run) run = {0};
    assert_true(run_load_last(catalog, "book", JOB_REFRESH, &run, NULL));
    assert_true(run.number == 7 && run.outcome == RUN_HELD);
}

static void a_lost_catalog_does_not_cost_the_mart(void **state)
{
    Fixture *fixture = *state;
    load(fixture, 1);
    g_clear_pointer(&fixture->catalog, catalog_close);
    g_autofree char *path = g_build_filename(fixture->model->home, "catalog.db", NULL);
    assert_int_equal(unlink(path), 0);

    g_autoptr(GError) error = NULL;
    assert_false(refresh(fixture, &error));
    assert_int_equal(error->code, DAYBOOK_ERROR_DAMAGED);
    assert_int_equal(count_files(fixture, AREA_MART), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(locks_die_with_their_process),
        FIXTURE_TEST(a_view_keeps_its_version),
        FIXTURE_TEST(a_refresh_that_changes_nothing_makes_no_version),
        FIXTURE_TEST(an_idle_reader_keeps_only_the_files_that_it_sees),
        FIXTURE_TEST(what_a_killed_job_left_is_collected),
        FIXTURE_TEST(a_cube_has_one_writer),
        FIXTURE_TEST(a_newer_format_is_refused),
        FIXTURE_TEST(a_home_of_format_3_opens_with_its_rows),
        FIXTURE_TEST(the_log_and_runs_of_format_4_gain_their_fields),
        FIXTURE_TEST(a_lost_catalog_does_not_cost_the_mart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
