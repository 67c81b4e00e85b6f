#include "check.h"

#include "sources/shape.h"

typedef struct {
    const char *declared;
    DbKind kind;
    int length, precision, scale;
} Declared;

static Shape *table_with(const char *product, Declared type)
{
    Shape *shape = shape_new(product, "bank", "loans", "\"bank\".\"loans\"");
    shape_add(shape, &(DbColumn){.name = "id", .kind = DB_INTEGER},
              &(ShapeDetail){.declared = "integer", .length = 32, .is_required = true, .id = 1});
    shape_add(shape,
              &(DbColumn){.name = "it", .kind = type.kind, .precision = type.precision, .scale = type.scale},
              &(ShapeDetail){.declared = (char *)type.declared, .length = type.length, .id = 2});
    g_array_append_val(shape->key, (guint){0});
    return shape;
}

static ShapeChange compare(const Shape *before, const Shape *after)
{
    g_autofree char *why = NULL;
    ShapeChange change = shape_compare(before, after, &why);
    assert_int_equal(why != NULL, change == SHAPE_UNSAFE);
    return change;
}

#define TYPE(words, ...)                                                                                     \
    {                                                                                                        \
        .declared = words, .kind = __VA_ARGS__                                                               \
    }
#define SIZED(words, kind, size) TYPE(words, kind, .length = (size))
#define DIGITS(words, kind, all, after) TYPE(words, kind, .precision = (all), .scale = (after))

static void only_changes_that_keep_every_value_are_wider(G_GNUC_UNUSED void **state)
{
    static const struct {
        const char *product;
        Declared before, after;
        bool is_wider;
    } CASES[] = {
        {"postgresql", SIZED("character varying(5)", DB_TEXT, 5), SIZED("character varying(9)", DB_TEXT, 9),
         true},
        {"postgresql", SIZED("character varying(5)", DB_TEXT, 5), TYPE("text", DB_TEXT), true},
        {"postgresql", SIZED("character(5)", DB_TEXT, 5), SIZED("character(9)", DB_TEXT, 9), false},
        {"postgresql", TYPE("text", DB_TEXT), TYPE("jsonb", DB_TEXT), false},
        {"postgresql", SIZED("integer", DB_INTEGER, 32), SIZED("bigint", DB_INTEGER, 64), true},
        {"postgresql", SIZED("integer", DB_INTEGER, 32), DIGITS("numeric(12,2)", DB_DECIMAL, 12, 2), true},
        {"postgresql", SIZED("integer", DB_INTEGER, 32), DIGITS("numeric(11,2)", DB_DECIMAL, 11, 2), false},
        {"postgresql", DIGITS("numeric(9,2)", DB_DECIMAL, 9, 2), DIGITS("numeric(30,4)", DB_NUMBER, 30, 4),
         true},
        {"postgresql", DIGITS("numeric(9,2)", DB_DECIMAL, 9, 2), DIGITS("numeric(10,4)", DB_DECIMAL, 10, 4),
         false},
        {"postgresql", DIGITS("numeric(9,2)", DB_DECIMAL, 9, 2), TYPE("numeric", DB_NUMBER), true},
        {"postgresql", TYPE("enum('a','c')", DB_TEXT), TYPE("enum('a','b','c')", DB_TEXT), true},
        {"postgresql", TYPE("timestamp(3) with time zone", DB_INSTANT),
         TYPE("timestamp with time zone", DB_INSTANT), true},
        {"postgresql", TYPE("timestamp without time zone", DB_TIMESTAMP),
         TYPE("timestamp with time zone", DB_INSTANT), false},
        {"mysql", TYPE("datetime", DB_TIMESTAMP), TYPE("datetime(3)", DB_TIMESTAMP), true},
        {"mysql", TYPE("enum('a','c')", DB_TEXT), TYPE("enum('a','c','b')", DB_TEXT), true},
        {"mysql", TYPE("enum('a','c')", DB_TEXT), TYPE("enum('a','b','c')", DB_TEXT), false},
        {"mysql", SIZED("int", DB_INTEGER, 32), SIZED("int unsigned", DB_INTEGER, 33), false},
        {"mysql", SIZED("int unsigned", DB_INTEGER, 33), SIZED("bigint", DB_INTEGER, 64), true},
        {"mysql", SIZED("binary(2)", DB_BINARY, 2), SIZED("binary(4)", DB_BINARY, 4), false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(Shape) one = table_with(CASES[i].product, CASES[i].before);
        g_autoptr(Shape) other = table_with(CASES[i].product, CASES[i].after);
        if (compare(one, other) != (CASES[i].is_wider ? SHAPE_WIDER : SHAPE_UNSAFE) ||
            compare(other, one) != SHAPE_UNSAFE)
            fail_msg("%s and %s", CASES[i].before.declared, CASES[i].after.declared);
    }
}

static void a_stored_shape_is_the_same_and_a_narrowed_one_is_not(G_GNUC_UNUSED void **state)
{
    g_autoptr(Shape) shape = table_with("postgresql", (Declared)DIGITS("numeric(9,2)", DB_DECIMAL, 9, 2));
    json_auto_t *json = shape_to_json(shape);
    g_autoptr(Shape) stored = shape_from_json(json);
    assert_int_equal(compare(shape, stored), SHAPE_SAME);
    SHAPE_DETAIL(stored, 1)->id++;
    assert_int_equal(compare(shape, stored), SHAPE_UNSAFE);
    json_array_append_new(json_object_get(json, "key"), json_integer(2));
    assert_null(shape_from_json(json));

    g_autoptr(Shape) narrow = shape_narrow(shape, (char *[]){"IT", "absent", NULL}, NULL, NULL);
    assert_int_equal(compare(narrow, shape), SHAPE_WIDER);
    assert_int_equal(compare(shape, narrow), SHAPE_UNSAFE);
    g_autoptr(Shape) rekeyed = shape_narrow(shape, NULL, (char *[]){"it", NULL}, NULL);
    assert_int_equal(compare(shape, rekeyed), SHAPE_UNSAFE);
    assert_null(shape_narrow(shape, (char *[]){"id", NULL}, NULL, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_changes_that_keep_every_value_are_wider),
        cmocka_unit_test(a_stored_shape_is_the_same_and_a_narrowed_one_is_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
