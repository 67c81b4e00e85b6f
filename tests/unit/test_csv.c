#include "check.h"

#include "mart/feed/csv.h"

#include <unistd.h>

/* Each record as LINE:cell|cell, then any error. */
static char *read_all(const GString *content)
{
    g_autofree char *path = NULL;
    close(g_file_open_tmp("daybook-csv-XXXXXX", &path, NULL));
    assert_true(g_file_set_contents_full(path, content->str, (gssize)content->len, 0, 0600, NULL));
    Input input = {.name = "in.csv", .path = path};
    g_autoptr(GError) error = NULL;
    g_autoptr(CsvReader) reader = csv_open(&input, ',', &error);
    unlink(path);

    GString *out = g_string_new(NULL);
    for (const CsvRecord *record; reader && (record = csv_next(reader, &error));) {
        g_string_append_printf(out, "%d:", (int)record->line);
        for (size_t i = 0; i < record->n_cells; i++)
            g_string_append_printf(out, "%.*s%c", (int)record->cells[i].length, record->cells[i].text,
                                   i + 1 < record->n_cells ? '|' : ' ');
    }
    return g_string_free(g_string_append(out, error ? error->message : ""), false);
}

static void assert_reads(const char *text, const char *expected)
{
    g_autoptr(GString) content = g_string_new(text);
    g_autofree char *records = read_all(content);
    assert_string_equal(records, expected);
}

static void only_quotes_keep_spaces(G_GNUC_UNUSED void **state)
{
    assert_reads(" a , \" b \" ,\"c,\"\"d\"\"\",5\" pipe,\"\"", "1:a| b |c,\"d\"|5\" pipe| ");
}

static void lines_are_those_of_the_file(G_GNUC_UNUSED void **state)
{
    assert_reads("a\n\n,,\n\"b\nc\"\nd", "1:a 4:b\nc 6:d ");
    assert_reads("\xef\xbb\xbf"
                 "a\r\n\r\n\"b\r\nc\"\r\nd\r\n",
                 "1:a 3:b\nc 5:d ");
    assert_reads("a\rb\r", "1:a 2:b ");
    assert_reads("", "");
}

static void misplaced_quotes_are_refused(G_GNUC_UNUSED void **state)
{
    assert_reads("a\nb,\"c\n",
                 "1:a in.csv, line 2, cell 2: a quote is never closed, so the file may be half-written");
    assert_reads("\"a\"b\nc\n", "in.csv, line 1, cell 1: text follows a closing quote");
}

static void a_record_reads_the_same_across_the_end_of_a_buffer(G_GNUC_UNUSED void **state)
{
    const char *record = "\r\n\"a\"\"\r\n\" ,b\r\nc";
    for (size_t padding = (1 << 18) - 20; padding < (1 << 18) + 2; padding++) {
        g_autofree char *spaces = g_strnfill(padding, ' ');
        g_autofree char *text = g_strconcat(spaces, record, NULL);
        assert_reads(text, "2:a\"\n|b 4:c ");
    }
}

static void an_endless_record_is_refused(G_GNUC_UNUSED void **state)
{
    g_autofree char *text = g_strnfill(CSV_RECORD_LIMIT + 10, 'x');
    assert_reads(text, "in.csv, line 1, cell 1: the row is longer than 16 MB, or a quote is never closed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_quotes_keep_spaces),
        cmocka_unit_test(lines_are_those_of_the_file),
        cmocka_unit_test(misplaced_quotes_are_refused),
        cmocka_unit_test(a_record_reads_the_same_across_the_end_of_a_buffer),
        cmocka_unit_test(an_endless_record_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
