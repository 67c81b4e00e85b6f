#include "base/file.h"
#include "model/former_names.h"
#include "sample_model.h"

#include <stdlib.h>

static const CubeModel *book(const Model *model)
{
    return model->cubes->pdata[0];
}

static void assert_pair(const GArray *pairs, guint index, const char *from, const char *to)
{
    assert_string_equal(g_array_index(pairs, NamePair, index).from, from);
    assert_int_equal(g_strcmp0(g_array_index(pairs, NamePair, index).to, to), 0);
}

static void columns_keep_their_order_and_types(G_GNUC_UNUSED void **state)
{
    g_autoptr(Model) model = sample_model("    derived:\n"
                                          "      due: {type: date, sql: opened + 30, label: Due on}\n"
                                          "    cluster: [region, due]\n");
    const CubeModel *cube = book(model);
    assert_int_equal(cube->n_stored, 11);
    assert_int_equal(cube->columns->len, 12);
    for (guint i = 0; i < cube->columns->len; i++)
        assert_ptr_equal(((Field *)cube->fields->pdata[i])->column, cube->columns->pdata[i]);
    const Field *fee = cube_model_field(cube, "fee", NULL), *due = cube_model_field(cube, "due", NULL);
    assert_true(fee->type.kind == TYPE_DECIMAL && fee->type.precision == 38 && fee->type.scale == 4);
    assert_string_equal(due->column->sql, "opened + 30");
    assert_ptr_equal(cube->cluster->pdata[1], due->column);
    assert_string_equal(cube_model_field(cube, "due.month", NULL)->label, "Due on (month)");
    assert_string_equal(cube_model_field(cube, "ever_late", NULL)->label, "Ever late");
}

static void a_new_column_may_take_a_former_name(G_GNUC_UNUSED void **state)
{
    g_autoptr(Model) model = sample_model(
        "  sales: {kind: events, date: d, columns: {d: date, a: {type: text, was: [b, c]}, b: text}}");
    const GPtrArray *columns = ((const CubeModel *)model->cubes->pdata[1])->columns;
    assert_string_equal(((const Column *)columns->pdata[1])->former->pdata[1], "c");
    assert_string_not_equal(column_first_name(columns->pdata[2]), "b");
}

static void home_is_beside_the_model_unless_stated(G_GNUC_UNUSED void **state)
{
    const char *cases[][2] = {{"", "/models/bank/.daybook"},
                              {"home: ../store\n", "/models/store"},
                              {"home: /srv/daybook/\n", "/srv/daybook"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Model) model = sample_model(cases[i][0]);
        assert_string_equal(model->home, cases[i][1]);
    }
}

static void words_and_zeros_stay_as_written(G_GNUC_UNUSED void **state)
{
    g_autoptr(Model) model = sample_model("    feeds:\n"
                                          "      cards:\n"
                                          "        files: in/cards-{date}.csv\n"
                                          "        rename: {no: id}\n"
                                          "        set: {kind: 007, opened: ~, dpd: 'null'}\n"
                                          "    lookups:\n"
                                          "      offices: {files: o.csv, on: office, take: {off: area}}\n"
                                          "      areas: {files: a.csv, on: [as_of, area], take: [region]}\n");
    const Feed *feed = book(model)->feeds->pdata[0];
    assert_string_equal(feed->files, "in/cards-{date}.csv");
    assert_pair(feed->rename, 0, "no", "id");
    assert_pair(feed->set, 0, "kind", "007");
    assert_pair(feed->set, 1, "opened", NULL);
    assert_pair(feed->set, 2, "dpd", "null");
    const Lookup *offices = book(model)->lookups->pdata[0], *areas = book(model)->lookups->pdata[1];
    assert_string_equal(offices->on->pdata[0], "office");
    assert_pair(offices->take, 0, "off", "area");
    assert_pair(areas->take, 0, "region", "region");
}

static void dates_may_come_in_any_order_and_width(G_GNUC_UNUSED void **state)
{
    const char *formats[] = {"DD/MM/YYYY",  "M/D/YY",       "YYYYMMDD",
                             "dd-mmm-yyyy", "MMMM D, YYYY", "DD.MM.YYYY HH:mm"};
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_autofree char *feeds = g_strdup_printf("    feeds: {f: {files: a, date_format: '%s'}}", formats[i]);
        g_autoptr(Model) model = sample_model(feeds);
        assert_string_equal(((Feed *)book(model)->feeds->pdata[0])->notation.date_format, formats[i]);
    }
}

static void an_alias_repeats_its_anchor(G_GNUC_UNUSED void **state)
{
    g_autoptr(Model) model = sample_model("    hierarchies:\n"
                                          "      vintage: &levels [opened.year, opened.month]\n"
                                          "      again: {label: Once more, levels: *levels}\n");
    const Hierarchy *again = book(model)->hierarchies->pdata[1];
    assert_string_equal(again->label, "Once more");
    assert_ptr_equal(again->levels->pdata[1], cube_model_field(book(model), "opened.month", NULL));
}

static void bands_get_readable_labels(G_GNUC_UNUSED void **state)
{
    const char *cases[][2] = {
        {"of: dpd, from: [18, 30, 60]", "Under 18|18-29|30-59|60+"},
        {"of: dpd, from: [-10, 0, 1]", "Under -10|-10 to -1|0|1+"},
        {"of: dpd, from: [0, 1], labels: [no, yes]", "Under 0|no|yes"},
        {"of: dpd, from: [0, 1], labels: [Ahead, Due, Late]", "Ahead|Due|Late"},
        {"of: balance, from: [0, 0.5, 5e4]", "Under 0|0-0.49|0.5-49999.99|50000+"},
        {"of: rate, from: [0.1, 0.25]", "Under 0.1|0.1 to under 0.25|0.25+"},
        {"of: opened, from: [2020-01-01, 2021-01-01]",
         "Before 2020-01-01|2020-01-01 to 2020-12-31|From 2021-01-01"},
        {"of: seen, from: [2020-01-01 09:30]", "Before 2020-01-01 09:30:00|From 2020-01-01 09:30:00"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *bands = g_strdup_printf("    bands: {b: {%s}}\n", cases[i][0]);
        g_autoptr(Model) model = sample_model(bands);
        g_autofree char *labels =
            g_strjoinv("|", (char **)cube_model_field(book(model), "b", NULL)->type.labels);
        assert_string_equal(labels, cases[i][1]);
    }
}

static void fields_are_functions_of_their_column(G_GNUC_UNUSED void **state)
{
    const struct {
        const char *field;
        Value stored;
        const char *shown;
    } cases[] = {
        {"bucket", VALUE_NUMBER(-1), "Under 0"},
        {"bucket", VALUE_NUMBER(0), "Current"},
        {"bucket", VALUE_NUMBER(30), "Early"},
        {"bucket", VALUE_NUMBER(31), "Late"},
        {"bucket", VALUE_NONE, ""},
        {"opened.year", VALUE_NUMBER(20817), "2026"},
        {"opened.quarter", VALUE_NUMBER(89), "1970-Q1"},
        {"opened.quarter", VALUE_NUMBER(90), "1970-Q2"},
        {"opened.month", VALUE_NUMBER(20817), "2026-12"},
        {"opened.day", VALUE_NUMBER(20817), "30"},
        {"seen.month", VALUE_NUMBER(-1), "1969-12"},
        {"seen.day", VALUE_NUMBER(MICROS_PER_DAY), "2"},
    };
    g_autoptr(Model) model = sample_model_full();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const Field *field = cube_model_field(book(model), cases[i].field, NULL);
        Value value = field_value(field, &cases[i].stored);
        g_autoptr(GString) shown = g_string_new(NULL);
        value_append(shown, field->type, &value);
        assert_string_equal(shown->str, cases[i].shown);
    }
}

static void a_folder_without_a_model_is_refused(G_GNUC_UNUSED void **state)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *folder = g_dir_make_tmp("daybook-test-XXXXXX", NULL);
    assert_null(model_read(folder, &error));
    assert_refused(error, DAYBOOK_ERROR_MODEL, "daybook.yaml: No such file", "-C DIR");
    assert_true(file_remove_tree(folder, NULL));
}

static void the_reference_models_load(G_GNUC_UNUSED void **state)
{
    const char *cases[][2] = {{"../shared/workload", "Reference portfolio"},
                              {"../shared/data/foodmart", "FoodMart"},
                              {"../shared/data/uci-cards", "Credit cards, Taiwan 2005"}};
    if (!g_file_test("../shared", G_FILE_TEST_IS_DIR) && g_strcmp0(getenv("CI"), "true") != 0)
        skip();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Model) model = model_read(cases[i][0], &error);
        assert_no_error(error);
        assert_string_equal(model->title, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(columns_keep_their_order_and_types),
        cmocka_unit_test(a_new_column_may_take_a_former_name),
        cmocka_unit_test(home_is_beside_the_model_unless_stated),
        cmocka_unit_test(words_and_zeros_stay_as_written),
        cmocka_unit_test(dates_may_come_in_any_order_and_width),
        cmocka_unit_test(an_alias_repeats_its_anchor),
        cmocka_unit_test(bands_get_readable_labels),
        cmocka_unit_test(fields_are_functions_of_their_column),
        cmocka_unit_test(a_folder_without_a_model_is_refused),
        cmocka_unit_test(the_reference_models_load),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
