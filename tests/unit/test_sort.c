#include "base/key_table.h"
#include "base/sort.h"
#include "check.h"

#include <stdlib.h>

typedef struct {
    uint64_t keys[2];
    uint32_t place;
} Item;

static void item_keys(void *items, size_t level, SortEntry *entries, size_t n)
{
    for (size_t i = 0; i < n; i++)
        entries[i].key = ((const Item *)items)[entries[i].item].keys[level];
}

static int compare_items(const void *a, const void *b)
{
    const Item *x = a, *y = b;
    for (size_t level = 0; level < 2; level++)
        if (x->keys[level] != y->keys[level])
            return x->keys[level] < y->keys[level] ? -1 : 1;
    return (int)x->place - (int)y->place;
}

static void any_window_equals_that_of_a_stable_sort(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int round = 0; round < 200; round++) {
        gint32 n = g_rand_int_range(random, 1, 3000), from = g_rand_int_range(random, 0, n);
        gint32 to = g_rand_int_range(random, from, n) + 1;
        g_autofree Item *items = g_new(Item, n);
        for (gint32 i = 0; i < n; i++) {
            uint64_t bits = (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);
            items[i] = (Item){{bits >> (round % 2 ? 60 : g_rand_int(random) % 64), bits % 50}, (uint32_t)i};
        }
        g_autofree SortEntry *sorted =
            sort_window((size_t)n, (size_t)from, (size_t)to, 2, item_keys, items, &(Charge){0});
        qsort(items, (size_t)n, sizeof *items, compare_items);
        for (gint32 i = from; i < to; i++)
            assert_int_equal(sorted[i].item, items[i].place);
    }
}

static void tuples_are_numbered_in_the_order_first_seen(G_GNUC_UNUSED void **state)
{
    enum {
        N = 30000,
        DIFFERENT = 7000
    };
    g_autofree uint32_t *words = g_new(uint32_t, (size_t)2 * N);
    g_autofree uint32_t *numbers = g_new(uint32_t, N);
    for (uint32_t i = 0; i < N; i++) {
        words[i] = i % DIFFERENT % 100;
        words[N + i] = i % DIFFERENT / 100;
    }
    g_autoptr(KeyTable) table = key_table_new(2, 0);
    key_table_add(table, words, N, N, numbers);
    for (uint32_t i = 0; i < N; i++)
        assert_int_equal(numbers[i], i % DIFFERENT);
    key_table_find(table, (uint32_t[]){5, 5, 2, 70}, 2, 2, numbers);
    assert_int_equal(numbers[0], 205);
    assert_int_equal(numbers[1], KEY_MISSING);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_window_equals_that_of_a_stable_sort),
        cmocka_unit_test(tuples_are_numbered_in_the_order_first_seen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
