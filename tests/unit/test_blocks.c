/* Blocks of every encoding and width, under every instruction set, against plain loops over the original
 * data. */
#include "check.h"
#include "cube/scan/column_test.h"
#include "cube/scan/feed.h"

enum {
    ROUNDS = 3000,
    OVERRUN = 1024,
};

typedef struct {
    GRand *random;
    const Kernels *kernels;
    size_t n;
    Datum data[BLOCK_ROWS];
    StripEncoder encoder;
    Strip strip;
    Block block;
    Selection selection;
} Case;

static size_t below(Case *c, size_t bound)
{
    return (size_t)g_rand_int_range(c->random, 0, (gint32)bound);
}

static uint64_t random_bits(Case *c, size_t bits)
{
    uint64_t all = (uint64_t)g_rand_int(c->random) << 32 | g_rand_int(c->random);
    return bits ? all >> (64 - bits) : 0;
}

static void make_data(Case *c)
{
    static const size_t lengths[] = {1, 63, 64, 65, 1000, 4095, 4096, 4096, 4096, 4096};
    size_t bits = below(c, 4) ? below(c, 34) : below(c, 65), pattern = below(c, 3), blanks = below(c, 3);
    uint64_t origin = bits > 62 ? 0 : random_bits(c, 62) - (UINT64_C(1) << 61);
    size_t rarity = 2 + below(c, 100);
    c->n = lengths[below(c, G_N_ELEMENTS(lengths))];
    for (size_t i = 0; i < c->n; i++) {
        c->data[i] = !blanks && !below(c, 5) ? DATUM_BLANK : (Datum)(origin + random_bits(c, bits));
        if (i && pattern && below(c, rarity))
            c->data[i] = c->data[pattern == 1 ? i - 1 : 0];
    }
}

static void case_next(Case *c)
{
    make_data(c);
    strip_encoder_clear(&c->encoder);
    strip_encoder_init(&c->encoder, c->n);
    strip_encoder_add(&c->encoder, c->data, c->n);
    c->encoder.data = g_realloc(c->encoder.data, c->encoder.size + OVERRUN);
    memset(c->encoder.data + c->encoder.size, 0xa5, OVERRUN);
    c->strip.region.data = c->encoder.data;
    c->block = strip_block(&c->strip, 0);

    size_t percent = below(c, 3) ? below(c, 101) : 100;
    c->selection.mask = (Mask){0};
    for (size_t i = 0; i < c->n; i++)
        if (below(c, 100) < percent)
            mask_add(&c->selection.mask, i);
    selection_begin(&c->selection, c->kernels);
}

static void for_random_blocks(void (*check)(Case *c))
{
    const Kernels *sets[] = {&scalar_kernels, kernels_choose()};
    g_autofree Case *c = g_new0(Case, 1);
    g_autoptr(GRand) random = c->random = g_rand_new_with_seed(7);
    unsigned encodings = 0;
    for (size_t round = 0; round < ROUNDS; round++) {
        c->kernels = sets[round % 2];
        case_next(c);
        encodings |= 1U << c->block.encoding;
        check(c);
    }
    strip_encoder_clear(&c->encoder);
    assert_int_equal(encodings, 0x1f);
}

static void check_reading(Case *c)
{
    Datum read[BLOCK_ROOM];
    size_t n = 0;
    selection_data(&c->selection, &c->block, read);
    for (size_t i = 0; i < c->n; i++)
        if (mask_has(&c->selection.mask, i))
            assert_int_equal(read[n++], c->data[i]);
    assert_int_equal(n, c->selection.count);
    size_t row = below(c, c->n);
    assert_int_equal(strip_get(&c->strip, row, c->kernels), c->data[row]);
}

static void selected_rows_read_back_as_they_were_written(G_GNUC_UNUSED void **state)
{
    for_random_blocks(check_reading);
}

static void check_test(Case *c)
{
    Interval wanted[12];
    size_t n = below(c, G_N_ELEMENTS(wanted));
    ColumnTest test = {.intervals = intervals_new()};
    for (size_t i = 0; i < n; i++) {
        Datum a = c->data[below(c, c->n)], b = n > 3 ? a : c->data[below(c, c->n)];
        wanted[i] = (Interval){MIN(a, b), MAX(a, b)};
        g_array_append_val(test.intervals, wanted[i]);
    }
    bool inverted = below(c, 2);
    intervals_tidy(test.intervals, NULL);
    if (inverted)
        intervals_invert(test.intervals);
    if (extremes_span(c->block.extremes) < 1 << 20)
        column_test_prepare(&test, c->block.extremes, &(Charge){0});

    Mask mask = c->selection.mask;
    Verdict verdict = column_test_verdict(&test, c->block.extremes);
    if (verdict == VERDICT_SOME)
        column_test_keep(&test, &c->block, c->kernels, &mask);
    for (size_t row = 0; row < BLOCK_ROWS; row++) {
        bool within = false;
        for (size_t i = 0; i < n; i++)
            within |= c->data[row] >= wanted[i].low && c->data[row] <= wanted[i].high;
        assert_int_equal(verdict != VERDICT_NONE && mask_has(&mask, row),
                         mask_has(&c->selection.mask, row) && within != inverted);
    }
    column_test_clear(&test);
}

static void a_test_keeps_exactly_the_rows_in_its_set(G_GNUC_UNUSED void **state)
{
    for_random_blocks(check_test);
}

static void check_sums(Case *c)
{
    g_autofree Spans *spans = g_new0(Spans, 1);
    uint32_t places[BLOCK_ROWS];
    Int128 expected[4] = {0}, sums[4] = {0};
    size_t rarity = 1 + below(c, 600);
    for (size_t row = 0; row < BLOCK_ROWS; row++) {
        places[spans->n] = (uint32_t)(spans->n % 4 * 2);
        if (mask_has(&c->selection.mask, row) && c->data[row] != DATUM_BLANK)
            expected[spans->n % 4] += c->data[row];
        if (row == BLOCK_ROWS - 1 || !below(c, rarity))
            spans->ends[spans->n++] = (uint16_t)(row + 1);
    }
    spans->places = places;
    c->kernels->count_spans(c->selection.mask.words, spans->ends, spans->n, spans->counts);
    feed_spans(&(Intake){.kind = TALLY_WIDE_SUM, .words = (uint64_t *)sums, .block = &c->block},
               &c->selection, spans);
    assert_memory_equal(sums, expected, sizeof sums);
}

static void sums_over_spans_are_exact(G_GNUC_UNUSED void **state)
{
    for_random_blocks(check_sums);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(selected_rows_read_back_as_they_were_written),
        cmocka_unit_test(a_test_keeps_exactly_the_rows_in_its_set),
        cmocka_unit_test(sums_over_spans_are_exact),
    };
    print_message("instruction sets: scalar, %s\n", kernels_choose()->name);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
