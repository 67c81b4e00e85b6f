#include "check.h"
#include "engine/result_cache.h"

#include <string.h>

enum {
    /* Eight such answers fit, with what each takes beside its text, and nine do not. */
    TEXT_SIZE = 90000,
    BUDGET = 800000,
    N_THREADS = 4,
};

/* One cell: `size` times the key's first letter. */
static void keep(ResultCache *cache, const char *key, size_t size)
{
    g_autoptr(Result) result = g_new0(Result, 1);
    result->tables = g_ptr_array_new_with_free_func((GDestroyNotify)table_free);
    result->dates = g_array_new(FALSE, FALSE, sizeof(Date));
    Table *table = table_new();
    g_ptr_array_add(result->tables, table);
    table_add_column(table, "note", (Type){.kind = TYPE_TEXT}, NULL);
    g_autofree char *text = g_strnfill(size, *key);
    *table_add_rows(table, 1) = table_text(table, text, -1);
    result_cache_keep(cache, key, result);
}

static const char *text_of(const Result *result)
{
    return table_row(result->tables->pdata[0], 0)->text;
}

static void keep_each(ResultCache *cache, const char *letters)
{
    for (; *letters; letters++)
        keep(cache, (char[]){*letters, 0}, TEXT_SIZE);
}

static void assert_holds(ResultCache *cache, const char *expected)
{
    g_autoptr(GString) held = g_string_new(NULL);
    for (char key[] = "a"; *key <= 'z'; ++*key) {
        g_autoptr(Result) result = result_cache_find(cache, key);
        if (result)
            g_string_append_c(held, *text_of(result));
    }
    assert_string_equal(held->str, expected);
}

static void the_least_recently_used_goes_first(G_GNUC_UNUSED void **state)
{
    g_autoptr(ResultCache) cache = result_cache_new(BUDGET);
    keep_each(cache, "abcdefgh");
    result_free(result_cache_find(cache, "a"));
    keep_each(cache, "ij");
    assert_holds(cache, "adefghij");
}

static void a_key_takes_room_once(G_GNUC_UNUSED void **state)
{
    g_autoptr(ResultCache) cache = result_cache_new(BUDGET);
    keep_each(cache, "abbbbbbbbbbb");
    assert_holds(cache, "ab");
}

static void a_large_answer_or_key_is_left_out(G_GNUC_UNUSED void **state)
{
    g_autoptr(ResultCache) cache = result_cache_new(BUDGET);
    keep_each(cache, "abcdefgh");
    keep(cache, "z", BUDGET / RESULT_CACHE_SHARE);
    g_autofree char *long_key = g_strnfill(BUDGET / RESULT_CACHE_SHARE, 'k');
    keep(cache, long_key, 1);
    assert_null(result_cache_find(cache, long_key));
    assert_holds(cache, "abcdefgh");
}

static void an_answer_outlives_the_cache(G_GNUC_UNUSED void **state)
{
    ResultCache *cache = result_cache_new(BUDGET);
    keep(cache, "a", 3);
    g_autoptr(Result) result = result_cache_find(cache, "a");
    result_cache_free(cache);
    assert_string_equal(text_of(result), "aaa");
}

/* Gives NULL if it met a wrong answer. */
static void *churn(void *cache)
{
    for (int i = 0; i < 500; i++) {
        char key[] = {(char)('a' + i * i % 23), 0};
        g_autoptr(Result) result = result_cache_find(cache, key);
        if (!result)
            keep(cache, key, TEXT_SIZE);
        else if (strspn(text_of(result), key) != TEXT_SIZE)
            return NULL;
    }
    return cache;
}

static void threads_get_their_own_answers(G_GNUC_UNUSED void **state)
{
    g_autoptr(ResultCache) cache = result_cache_new(BUDGET);
    GThread *threads[N_THREADS];
    for (int i = 0; i < N_THREADS; i++)
        threads[i] = g_thread_new(NULL, churn, cache);
    for (int i = 0; i < N_THREADS; i++)
        assert_non_null(g_thread_join(threads[i]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_least_recently_used_goes_first), cmocka_unit_test(a_key_takes_room_once),
        cmocka_unit_test(a_large_answer_or_key_is_left_out),  cmocka_unit_test(an_answer_outlives_the_cache),
        cmocka_unit_test(threads_get_their_own_answers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
