#include "check.h"
#include "scratch.h"

#include "mart/feed/csv_body.h"

#include <string.h>
#include <unistd.h>

#define BOOK "id,branch,amount,rate\na,North,100.50,9\nb,South,1200.00,12\nc,North,-0.25,10\n"
#define PAYMENTS "channel,amount,fee\ncash,10,1\ncard,20,2\ncash,5,4\n"
#define NO_KEY (-1)
#define TEN_ROWS                                                                                             \
    "id,branch,amount\n"                                                                                     \
    "a,N,10\nb,N,11\nc,N,12\nd,N,13\ne,N,14\nf,N,15\ng,N,16\nh,N,17\ni,N,18\nj,N,19\n"
#define IN_DOUBT "the last row is a line of totals, or looks like one"

/* The lines of the rows, and then any error. */
static char *read_lines(const char *text, int key, const Notation *notation)
{
    g_autofree char *path = scratch_file(text, strlen(text));
    Input input = {.name = "in.csv", .path = path, .notation = notation};
    g_autoptr(GError) error = NULL;
    g_autoptr(GHashTable) expected = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(CsvHeader) header = csv_header_find(&input, expected, &error);
    if (header && key != NO_KEY)
        g_array_append_val(header->keys, key);
    g_autoptr(CsvBody) body = header ? csv_body_open(&input, header, &error) : NULL;
    GString *out = g_string_new(NULL);
    for (const CsvRecord *record; body && (record = csv_body_next(body, &error));)
        g_string_append_printf(out, "%d ", (int)record->line);
    unlink(path);
    return g_strchomp(g_string_free(g_string_append(out, error ? error->message : ""), false));
}

static void assert_lines(const char *text, int key, const Notation *notation, const char *expected)
{
    g_autofree char *lines = read_lines(text, key, notation);
    bool is_refusal = strpbrk(expected, "aeiou");
    if (is_refusal ? !strstr(lines, expected) : strcmp(lines, expected) != 0)
        fail_msg("%s\ngave \"%s\", not \"%s\"", text, lines, expected);
}

#define ROWS(text, key, expected) assert_lines(text, key, NULL, expected)

static void unmistakable_totals_are_left_out(G_GNUC_UNUSED void **state)
{
    ROWS(BOOK "Total,,1300.25,\n", 0, "2 3 4");
    ROWS(BOOK ",GRAND TOTAL:,\"$1,300.25\",31\n", 0, "2 3 4");
    ROWS(BOOK "Итого по банку,3,1300.25,10.33\n", 0, "2 3 4");
    ROWS(BOOK ",,1300.25,\n", 0, "2 3 4");
    ROWS(BOOK "** Total **,-,1300.26\n", NO_KEY, "2 3 4");
    ROWS("day,id,amount\n2026-03-30,a,1\n2026-03-30,b,2\n2026-03-30,Total,3\n", 1, "2 3");
    ROWS("id;amount\na;1.200\nb;0,5\nSumme;1.200,5\n", 0, "2 3");
    ROWS("branch,region\nNorth,A\nSouth,B\nTotal,2\n", 0, "2 3");
    ROWS(PAYMENTS "Total,35,\n", NO_KEY, "2 3 4");
    ROWS(PAYMENTS ",35,7\n", NO_KEY, "2 3 4");
}

static void a_row_named_total_is_kept(G_GNUC_UNUSED void **state)
{
    ROWS(BOOK "Total,North,5000,9\n", 0, "2 3 4 5");
    ROWS("id,note,amount\na,x,10\nb,y,20\nc,,30\n", 0, "2 3 4");
    ROWS("id,amount\na,9\nb,-9\nc,1\nd,-1\ne,2\nf,-2\ng,3\nh,-3\ni,5\nj,-1\nk,4\n", 0,
         "2 3 4 5 6 7 8 9 10 11 12");
    ROWS("id,amount\nSubtotal,7\n", 0, "2");
    ROWS("id,branch,note,amount\n1,North,a,5\n4,Total,,70\n", 0, "2 3");
    ROWS(BOOK "d,Total Energies,1300.25,9\n", 0, "2 3 4 5");
    ROWS(BOOK "Total,,7,\nd,North,1,9\n", 0, "2 3 4 5 6");
    ROWS("branch,target\nNorth,10\nSouth,30\nTotal,20\n", 0, "2 3 4");
    ROWS("branch,region\nNorth,A\nTotal Energies,\n", 0, "2 3");
    ROWS("id,branch\n1,North\n2,South\n3,Total\n", 0, "2 3 4");
    ROWS("id,branch,amount\n1,North,5\n2,South,6\n4,Total,70\n", 0, "2 3 4");
    ROWS(PAYMENTS "cash,35,7\n", NO_KEY, "2 3 4 5");
    ROWS(PAYMENTS ",12,1\n", NO_KEY, "2 3 4 5");
    /* Its blank key is refused later. */
    ROWS(BOOK ",North,1300.25,9\n", 0, "2 3 4 5");
}

static void doubtful_totals_are_refused(G_GNUC_UNUSED void **state)
{
    ROWS(BOOK "Total,,9999,\n", 0, "line 5: " IN_DOUBT);
    ROWS(BOOK "X,,1300.25,\n", 0, "line 5: " IN_DOUBT);
    ROWS("id,amount\naa,100\nb,1\nc,1\nd,1\ne,1\nf,1\ng,1\nh,1\ni,1\nj,1\nSa,109\n", 0, "line 12: " IN_DOUBT);
    ROWS(TEN_ROWS "Portfolio,All branches,145\n", 0, "line 12: " IN_DOUBT);
    ROWS(TEN_ROWS "TRAILER,10,145\n", 0, "line 12: " IN_DOUBT);
    ROWS(TEN_ROWS "k,South,146\n", 0, "2 3 4 5 6 7 8 9 10 11 12");
    ROWS(BOOK "Total,USD,1300.25,9\n", 0, "line 5: " IN_DOUBT);
    ROWS(BOOK "Total for May,,9999,\nPage 1 of 1\n", 0, "line 5: " IN_DOUBT);
    ROWS("branch,target\nNorth,10\nTotal,10\n", 0, "line 3: " IN_DOUBT);
    ROWS("branch,target\nNorth,10\nSouth,30\nTotal,45\n", 0, "line 4: " IN_DOUBT);
    ROWS("kind,id,amount\nloan,a,1\nloan,b,2\nloan,Total,3\n", 1, "line 4: " IN_DOUBT);
    ROWS(PAYMENTS ",35,1\n", NO_KEY, "line 5: " IN_DOUBT);
    ROWS(BOOK "North Total,,1300.25,\nd,South,1,9\n", 0, "line 5: a line of totals has more rows below it");
}

static void notes_at_the_foot_are_left_out(G_GNUC_UNUSED void **state)
{
    ROWS(BOOK "\n3 rows selected.\n", 0, "2 3 4");
    ROWS(BOOK "(3 rows affected),,,\nCompletion time: 2026-03-30\n", 0, "2 3 4");
    ROWS(BOOK "Total,,1300.25,\nFor internal use\n(4 rows)\n", 0, "2 3 4");
    ROWS(BOOK "Generated on 2026-03-30,,,\n", 0, "2 3 4");
    ROWS("id,amount\nno rows selected\n", 0, "");
    ROWS(BOOK "7 rows selected\n", 0,
         "line 5: the note counts another number of rows than the file has, which is 3");
    ROWS(BOOK "For internal use,,,\n", 0, "line 5: the last row looks like a note");
    ROWS("branch,region\nSan Jose,West\nNew York City,\n", 0, "2 3");
}

static void joined_exports_repeat_their_header(G_GNUC_UNUSED void **state)
{
    ROWS(BOOK "Total,,1300.25,\n" BOOK "Total,,1300.25,\n", NO_KEY, "2 3 4 7 8 9");
    ROWS("\ufeff\"a\",\"b\",\"b\"\nx,y,z\n\ufeff\"a\",\"b\",\"b\"\nx,b,b\n", NO_KEY, "2 4");
    ROWS("id|amount\n--|------\na|1\n-|-\n", NO_KEY, "3 4");
}

static void a_stated_header_takes_no_title_for_a_row(G_GNUC_UNUSED void **state)
{
    Notation notation = {.header = g_ptr_array_new()};
    g_ptr_array_add(notation.header, "code");
    g_ptr_array_add(notation.header, "name");
    assert_lines("N;North, East\nS;South\n", 0, &notation, "1 2");
    assert_lines("sep=;\n007;\n008;South\n", 0, &notation, "2 3");
    assert_lines("Name,CODE\nNorth,N\n", NO_KEY, &notation, "2");
    assert_lines("Code,Title\nN,North\n", 0, &notation, "line 1 looks like a header");
    assert_lines("Nr,Filiale\n1,North\n2,South\n", 0, &notation, "line 1 looks like a header");
    assert_lines("Branches,\ncode,name\nN,North\n", 0, &notation, "line 2 looks like a header");
    assert_lines("Branches of 2026,\nN,North\n", 0, &notation, "line 1 looks like a title");
    assert_lines("", 0, &notation, "in.csv is empty");
    notation_clear(&notation);
}

static void headers_match_whatever_their_spaces(G_GNUC_UNUSED void **state)
{
    g_autofree char *key = header_key("\u200bContract\u00a0\r\nNo.");
    assert_string_equal(key, "contractno");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unmistakable_totals_are_left_out),
        cmocka_unit_test(a_row_named_total_is_kept),
        cmocka_unit_test(doubtful_totals_are_refused),
        cmocka_unit_test(notes_at_the_foot_are_left_out),
        cmocka_unit_test(joined_exports_repeat_their_header),
        cmocka_unit_test(a_stated_header_takes_no_title_for_a_row),
        cmocka_unit_test(headers_match_whatever_their_spaces),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
