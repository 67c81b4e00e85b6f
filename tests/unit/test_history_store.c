/* A store in a folder, and a bucket's address and cache. tests/cli/history-store.spec.ts has a real one. */
#include "base/file.h"
#include "history/history_cache.h"
#include "history/s3_access.h"
#include "sample_model.h"
#include "scratch.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define ROWS "some rows"
#define ROWS_BYTES INT64_C(9)
/* Longer than a tick of the clock that stamps files. */
#define TICK_MICROS 12000

/* Each test runs in a folder of its own, which is the model's. */
typedef struct {
    char *folder;
    Model *model;
    HistoryStore *store;
    HistoryFile file;
} Shelf;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CacheClaim, cache_claim_free)

static int set_up(void **state)
{
    Shelf *shelf = *state = g_new0(Shelf, 1);
    shelf->folder = g_dir_make_tmp("daybook-store-XXXXXX", NULL);
    assert_int_equal(chdir(shelf->folder), 0);
    shelf->model = model_parse(shelf->folder, SAMPLE_CUBE "    keep: {daily: 1 day, history: old}", NULL);
    shelf->store = history_store_open(shelf->model, shelf->model->cubes->pdata[0], NULL);
    shelf->file.key = "2024/a.parquet";
    assert_true(file_replace("rows", ROWS, NULL) &&
                file_measure("rows", &shelf->file.bytes, &shelf->file.checksum, NULL));
    assert_true(history_store_put(shelf->store, "rows", shelf->file.key, NULL));
    return 0;
}

static int tear_down(void **state)
{
    Shelf *shelf = *state;
    history_store_close(shelf->store);
    model_free(shelf->model);
    file_remove_tree(shelf->folder, NULL);
    g_free(shelf->folder);
    g_free(shelf);
    return 0;
}

static void assert_holds_rows(const char *path)
{
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    assert_string_equal(text, ROWS);
}

static bool can_lease(Shelf *shelf, GError **error)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    g_ptr_array_add(files, &shelf->file);
    g_autoptr(HistoryLease) lease = history_store_lease(shelf->store, files, NULL, error);
    if (lease)
        assert_holds_rows(history_lease_path(lease, 0));
    return lease != NULL;
}

static void moving_and_deleting_can_be_repeated_and_leave_nothing(void **state)
{
    Shelf *shelf = *state;
    assert_true(history_store_get(shelf->store, &shelf->file, "back", NULL));
    assert_holds_rows("back");
    assert_true(file_replace("old/book/2024/.a.parquet.part", "of a killed put", NULL));
    for (int i = 0; i < 2; i++)
        assert_true(history_store_move(shelf->store, shelf->file.key, "replaced/a.parquet", NULL));
    assert_holds_rows("old/book/replaced/a.parquet");
    for (int i = 0; i < 2; i++)
        assert_true(history_store_delete(shelf->store, "replaced/a.parquet", NULL));
    assert_int_equal(count_entries("old/book/2024") + count_entries("old/book/replaced"), 0);
    g_autoptr(GError) error = NULL;
    assert_false(can_lease(shelf, &error));
    assert_refused(error, DAYBOOK_ERROR_DAMAGED, "old/book/2024/a.parquet is missing", "backup");
}

static void a_change_is_noticed_even_if_size_and_time_are_kept(void **state)
{
    Shelf *shelf = *state;
    const char *path = "old/book/2024/a.parquet";
    assert_false(receipt_is_valid(".daybook/cache/book", &shelf->file, path));
    assert_true(can_lease(shelf, NULL));
    assert_true(receipt_is_valid(".daybook/cache/book", &shelf->file, path));
    g_usleep(TICK_MICROS);
    struct stat before;
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    assert_true(fd >= 0 && fstat(fd, &before) == 0 && write(fd, "S", 1) == 1 &&
                futimens(fd, (struct timespec[]){before.st_atim, before.st_mtim}) == 0 && close(fd) == 0);
    g_autoptr(GError) of_lease = NULL, of_get = NULL;
    assert_false(can_lease(shelf, &of_lease));
    assert_refused(of_lease, DAYBOOK_ERROR_DAMAGED, "a.parquet is damaged", NULL);
    assert_false(history_store_get(shelf->store, &shelf->file, "back", &of_get));
    assert_refused(of_get, DAYBOOK_ERROR_DAMAGED, "a.parquet is damaged", NULL);
    assert_false(g_file_test("back", G_FILE_TEST_EXISTS));
}

static void an_empty_mount_point_is_neither_written_nor_taken_for_purged(void **state)
{
    Shelf *shelf = *state;
    assert_true(rename("old", "elsewhere") == 0 && mkdir("old", 0700) == 0);
    history_store_expect_files(shelf->store);
    GError *errors[5] = {NULL};
    assert_false(can_lease(shelf, &errors[0]));
    assert_false(history_store_get(shelf->store, &shelf->file, "back", &errors[1]));
    assert_false(history_store_put(shelf->store, "rows", "2024/b.parquet", &errors[2]));
    assert_false(history_store_move(shelf->store, shelf->file.key, "replaced/a.parquet", &errors[3]));
    assert_false(history_store_delete(shelf->store, shelf->file.key, &errors[4]));
    for (size_t i = 0; i < G_N_ELEMENTS(errors); i++) {
        assert_refused(errors[i], DAYBOOK_ERROR_UNREACHABLE, "cannot reach the history store", "mount");
        g_error_free(errors[i]);
    }
    assert_int_equal(count_entries("old"), 0);
}

static void files_are_as_open_as_the_cubes_folder(void **state)
{
    Shelf *shelf = *state;
    struct stat status;
    assert_int_equal(stat("old/book/2024/a.parquet", &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);
    umask(022);
    assert_true(chmod("old/book", 0750) == 0 &&
                history_store_put(shelf->store, "rows", "2025/b.parquet", NULL));
    assert_int_equal(stat("old/book/2025/b.parquet", &status), 0);
    assert_int_equal(status.st_mode & 0777, 0640);
}

/* In a cache with room for two. */
static CacheClaim *claim(const Shelf *shelf, const char *key, GError **error)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    HistoryFile file = {(char *)key, ROWS_BYTES, shelf->file.checksum};
    g_ptr_array_add(files, &file);
    return cache_claim_new("cache", 2 * ROWS_BYTES, files, error);
}

static CacheClaim *use(const Shelf *shelf, const char *key)
{
    g_usleep(TICK_MICROS);
    CacheClaim *held = claim(shelf, key, NULL);
    assert_non_null(held);
    HistoryFile file = {(char *)key, ROWS_BYTES, shelf->file.checksum};
    g_autofree char *path = history_cache_path("cache", key);
    assert_true(cache_claim_take_turn(held, key));
    assert_true(receipt_is_valid("cache", &file, path) ||
                (file_replace(path, ROWS, NULL) && receipt_earn("cache", &file, path, NULL)));
    cache_claim_end_turn(held, key);
    return held;
}

static bool is_cached(const char *key)
{
    g_autofree char *path = history_cache_path("cache", key);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static void the_least_recently_used_copy_goes_unless_it_is_claimed(void **state)
{
    for (const char *const *key = (const char *const[]){"a", "b", "a", "c", NULL}; *key; key++)
        cache_claim_free(use(*state, *key));
    assert_true(is_cached("a") && !is_cached("b") && is_cached("c"));
    g_autoptr(CacheClaim) oldest = use(*state, "a");
    cache_claim_free(use(*state, "c"));
    g_autoptr(CacheClaim) newest = use(*state, "d");
    assert_true(is_cached("a") && !is_cached("c") && is_cached("d"));
    g_autoptr(GError) error = NULL;
    assert_null(claim(*state, "e", &error));
    assert_refused(error, DAYBOOK_ERROR_BUSY, "other queries", "`cache`");
    assert_int_equal(count_entries("cache/files"), 2);
}

static void a_forgotten_copy_goes_with_its_last_claim(void **state)
{
    CacheClaim *first = use(*state, "a"), *second = use(*state, "a");
    assert_true(history_cache_forget("cache", "a", NULL));
    cache_claim_free(first);
    assert_true(is_cached("a"));
    cache_claim_free(second);
    assert_int_equal(count_entries("cache/files"), 0);
}

static void a_killed_process_keeps_no_room(void **state)
{
    pid_t child = fork();
    if (child == 0) {
        cache_claim_take_turn(claim(*state, "a", NULL), "a");
        claim(*state, "b", NULL);
        kill(getpid(), SIGKILL);
    }
    assert_int_equal(waitpid(child, NULL, 0), child);
    assert_int_equal(count_entries("cache/files"), 2);
    g_autoptr(CacheClaim) again = use(*state, "a");
    assert_int_equal(count_entries("cache/files"), 1);
}

static void assert_bucket_url(const char *bucket, const char *expected)
{
    g_autoptr(S3Access) access =
        s3_access_new(&(HistorySetting){.access_key = "k", .secret_key = "s"}, bucket, "/", NULL);
    assert_string_equal(access->url, expected);
    assert_null(access->session_token);
}

static void a_bucket_is_in_the_host_name_only_at_amazon(G_GNUC_UNUSED void **state)
{
    g_unsetenv("AWS_ENDPOINT_URL");
    g_setenv("AWS_REGION", "eu-west-1", true);
    g_setenv("AWS_SESSION_TOKEN", "of other keys", true);
    assert_bucket_url("books", "https://books.s3.eu-west-1.amazonaws.com/");
    assert_bucket_url("old.books", "https://s3.eu-west-1.amazonaws.com/old.books/");
    g_setenv("AWS_ENDPOINT_URL", "http://[::1]:9000/", true);
    assert_bucket_url("books", "http://[::1]:9000/books/");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(moving_and_deleting_can_be_repeated_and_leave_nothing),
        FIXTURE_TEST(a_change_is_noticed_even_if_size_and_time_are_kept),
        FIXTURE_TEST(an_empty_mount_point_is_neither_written_nor_taken_for_purged),
        FIXTURE_TEST(files_are_as_open_as_the_cubes_folder),
        FIXTURE_TEST(the_least_recently_used_copy_goes_unless_it_is_claimed),
        FIXTURE_TEST(a_forgotten_copy_goes_with_its_last_claim),
        FIXTURE_TEST(a_killed_process_keeps_no_room),
        cmocka_unit_test(a_bucket_is_in_the_host_name_only_at_amazon),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
