/* Chooses each column's type in a target. */
#include "replica/target/layout.h"

enum {
    FIXED_BYTES = 32,  /* at most, of a value that is no string, or of one that is kept outside its row */
    SHORT_BYTES = 255, /* a string that takes no more gains nothing by leaving its row */
};

static bool can_keep(const Layout *layout, guint index)
{
    const ShapeDetail *detail = SHAPE_DETAIL(layout->shape, index);
    const char *never = layout->dialect->types.never_kept;
    return layout->is_same_product && detail->declared && detail->is_portable &&
           !(never && g_regex_match_simple(never, detail->declared, G_REGEX_CASELESS, 0));
}

static bool is_too_wide(const TargetTypes *types, const DbColumn *column)
{
    return column->precision > types->most_digits || column->scale > types->most_scale;
}

/* NULL unless the column's values are stored as text or binary. */
static const StringType *string_type(const Layout *layout, guint index)
{
    const TargetTypes *types = &layout->dialect->types;
    const DbColumn *column = DB_COLUMN(layout->shape->columns, index);
    if (column->kind == DB_BINARY)
        return &types->binary;
    bool is_exact = column->kind == DB_DECIMAL || column->kind == DB_NUMBER;
    return column->kind == DB_TEXT || (is_exact && types->decimal && is_too_wide(types, column) &&
                                       types->unscaled_digits && !can_keep(layout, index))
               ? &types->text
               : NULL;
}

/* Of a string, or 0 if it is open. */
static int64_t length_of(const Layout *layout, guint index)
{
    const DbColumn *column = DB_COLUMN(layout->shape->columns, index);
    if (column->kind == DB_DECIMAL || column->kind == DB_NUMBER)
        return column->precision + (int)strlen("-0.");
    return SHAPE_DETAIL(layout->shape, index)->length;
}

/* What each of the key's strings may take. The short ones leave more to the others. */
static int64_t key_share(const Layout *layout)
{
    const Shape *shape = layout->shape;
    int64_t share = 0;
    for (guint round = 0; round <= shape->key->len; round++) {
        int64_t left = layout->dialect->types.key_bytes, longer = 0;
        for (guint i = 0; i < shape->key->len; i++) {
            const StringType *type = string_type(layout, SHAPE_KEY(shape, i));
            int64_t bytes = type ? length_of(layout, SHAPE_KEY(shape, i)) * type->unit_bytes : FIXED_BYTES;
            if (!type || (bytes && bytes <= share))
                left -= bytes;
            else
                longer++;
        }
        if (longer)
            share = left / longer;
    }
    return share;
}

static bool is_row_too_long(const Layout *layout)
{
    int64_t bytes = layout->dialect->types.key_bytes;
    for (guint i = 0; i < layout->count; i++) {
        const StringType *type = string_type(layout, i);
        int64_t length = type ? length_of(layout, i) : 0;
        bytes += FIXED_BYTES + (type && length <= type->longest ? length * type->unit_bytes : 0);
    }
    return layout->dialect->types.row_bytes && bytes > layout->dialect->types.row_bytes;
}

static char *with_numbers(const char *pattern, int64_t first, int64_t second)
{
    g_autofree char *one = g_strdup_printf("%" G_GINT64_FORMAT, first);
    g_autofree char *two = g_strdup_printf("%" G_GINT64_FORMAT, second);
    return PATTERN(pattern, one, two);
}

static void keep(const Layout *layout, guint index)
{
    LaidColumn *laid = &layout->columns[index];
    laid->type = g_strdup(SHAPE_DETAIL(layout->shape, index)->declared);
    laid->is_kept = true;
    laid->is_bits = layout->dialect->product == PRODUCT_MYSQL && !g_ascii_strncasecmp(laid->type, "bit", 3) &&
                    DB_COLUMN(layout->shape->columns, index)->kind == DB_TEXT;
}

static bool is_declared_as(const Layout *layout, guint index, const char *expression)
{
    return g_regex_match_simple(expression, SHAPE_DETAIL(layout->shape, index)->declared, G_REGEX_CASELESS,
                                0);
}

static void choose_string(const Layout *layout, guint index, int64_t share, bool is_crowded)
{
    const TargetTypes *types = &layout->dialect->types;
    const StringType *type = string_type(layout, index);
    LaidColumn *laid = &layout->columns[index];
    int64_t length = length_of(layout, index), most = type->longest;
    bool is_indexed = laid->is_key && types->key_bytes;
    if (is_indexed)
        most = MIN(most, share / type->unit_bytes);
    else if (is_crowded)
        most = SHORT_BYTES / type->unit_bytes;
    bool fits = length && length <= most;
    /* In UTF-8 a declared string may outgrow its row or its index. */
    const char *outgrows = is_indexed ? "^\\w*(char|binary|text|blob)" : "^var(char|binary)";
    if (can_keep(layout, index) && (fits || !types->row_bytes || !is_declared_as(layout, index, outgrows))) {
        keep(layout, index);
        laid->is_open = !length;
    } else if (fits || is_indexed) {
        laid->is_cut = !fits;
        laid->longest = fits ? length : most;
        int units = type == &types->text ? MAX(types->text_units, 1) : 1;
        laid->type = with_numbers(type->bounded, laid->longest * units, 0);
    } else {
        laid->is_open = true;
        laid->type = g_strdup(type->open);
    }
}

static char *number_type(const TargetTypes *types, const DbColumn *column, LaidColumn *laid)
{
    bool is_fixed = column->precision && types->decimal && !is_too_wide(types, column);
    laid->digits = is_fixed ? column->precision : types->unscaled_digits;
    laid->scale = is_fixed ? column->scale : types->unscaled_digits ? types->unscaled_scale : -1;
    return is_fixed ? with_numbers(types->decimal, column->precision, column->scale)
                    : g_strdup(types->unscaled);
}

static char *plain_type(const Layout *layout, guint index)
{
    const TargetTypes *types = &layout->dialect->types;
    const DbColumn *column = DB_COLUMN(layout->shape->columns, index);
    int64_t bits = SHAPE_DETAIL(layout->shape, index)->length;
    switch (column->kind) {
    case DB_BOOLEAN:
        return g_strdup(types->boolean);
    case DB_INTEGER:
        return g_strdup(types->integers[!bits || bits > 32 ? 2 : bits > 16]);
    case DB_FLOAT:
        return g_strdup(column->precision == DB_SINGLE ? types->single : types->real);
    case DB_DATE:
        return g_strdup(types->date);
    case DB_TIMESTAMP:
        return g_strdup(types->timestamp);
    case DB_INSTANT:
        return g_strdup(types->instant);
    default:
        return number_type(types, column, &layout->columns[index]);
    }
}

void layout_choose_types(Layout *layout)
{
    int64_t share = key_share(layout);
    bool is_crowded = is_row_too_long(layout);
    for (guint i = 0; i < layout->count; i++) {
        layout->columns[i].scale = -1;
        if (string_type(layout, i))
            choose_string(layout, i, share, is_crowded);
        else if (can_keep(layout, i))
            keep(layout, i);
        else
            layout->columns[i].type = plain_type(layout, i);
    }
}
