#include "check.h"
#include "scratch.h"

#include "mart/feed/csv.h"

#include <unistd.h>

/* Each record as LINE:cell|cell, then any error. */
static char *read_all(const GString *content, const char *encoding)
{
    g_autofree char *path = scratch_file(content->str, content->len);
    Input input = {.name = "in.csv", .path = path, .notation = &(Notation){.encoding = (char *)encoding}};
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
    g_autofree char *records = read_all(content, NULL);
    assert_string_equal(records, expected);
}

static void assert_converts(const char *text, const char *saved_as, size_t cut, const char *stated,
                            const char *expected)
{
    size_t size;
    g_autofree char *bytes = g_convert(text, -1, saved_as, "UTF-8", NULL, &size, NULL);
    g_autoptr(GString) content = g_string_new_len(bytes, (gssize)(size - cut));
    g_autofree char *records = read_all(content, stated);
    assert_string_equal(records, expected);
}

static void a_mark_or_else_the_notation_names_the_encoding(G_GNUC_UNUSED void **state)
{
    const char *const marked[] = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"};
    for (size_t i = 0; i < G_N_ELEMENTS(marked); i++)
        assert_converts("\ufeffЯ,𝄞\r\nb", marked[i], 0, i % 2 ? NULL : "windows-1251", "1:Я|𝄞 2:b ");
    assert_converts("Я,€", "windows-1251", 0, "windows-1251", "1:Я|€ ");
    assert_converts("a,e", "windows-1258", 0, "windows-1258", "1:a|e ");
    assert_converts("a,b", "UTF-16LE", 0, "UTF-16LE", "1:a|b ");
    assert_converts("a,b", "UTF-16LE", 0, NULL, "in.csv is not UTF-8 text");
    assert_converts("\ufeffa\r\nb", "UTF-16LE", 1, NULL, "in.csv, line 2: the bytes are not UTF-16LE");
    assert_converts("a\n\nÁ", "UTF-8", 0, "windows-1252", "in.csv, line 3: the bytes are not windows-1252");
}

static void letters_are_converted_across_the_ends_of_buffers(G_GNUC_UNUSED void **state)
{
    g_autoptr(GString) cell = g_string_new(NULL);
    while (cell->len < 600000)
        g_string_append(cell, "𝄞Я€");
    g_autofree char *text = g_strconcat("\ufeff", cell->str, "\nb", NULL);
    g_autofree char *expected = g_strconcat("1:", cell->str, " 2:b ", NULL);
    assert_converts(text, "UTF-16BE", 0, NULL, expected);
}

static void a_first_line_may_state_the_delimiter(G_GNUC_UNUSED void **state)
{
    assert_reads("sep=^\r\na,b^c", "2:a,b|c ");
    assert_reads("\"sep=;\"\na;b", "2:a|b ");
    assert_reads("sep=,x\na", "1:sep=|x 2:a ");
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
        cmocka_unit_test(a_mark_or_else_the_notation_names_the_encoding),
        cmocka_unit_test(letters_are_converted_across_the_ends_of_buffers),
        cmocka_unit_test(a_first_line_may_state_the_delimiter),
        cmocka_unit_test(only_quotes_keep_spaces),
        cmocka_unit_test(lines_are_those_of_the_file),
        cmocka_unit_test(misplaced_quotes_are_refused),
        cmocka_unit_test(a_record_reads_the_same_across_the_end_of_a_buffer),
        cmocka_unit_test(an_endless_record_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
