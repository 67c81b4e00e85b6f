#include "replica/reconcile/pairing.h"

void pairing_free(Pairing *pairing)
{
    for (Side side = 0; side < N_SIDES; side++) {
        shape_unref(pairing->shape[side]);
        g_array_unref(pairing->columns[side]);
        g_ptr_array_unref(pairing->lone[side]);
    }
    g_array_unref(pairing->pairs);
    g_free(pairing);
}

int pairing_find(const Pairing *pairing, Side side, const char *name)
{
    for (guint i = 0; i < pairing->pairs->len; i++)
        if (g_str_equal(COLUMN_PAIR(pairing, i)->column[side]->name, name))
            return (int)i;
    return -1;
}

int shape_need_column(const Shape *shape, const char *name, GError **error)
{
    int found = db_columns_need(shape->columns, name, error);
    if (found < 0)
        g_prefix_error(error, "%s: ", shape->name);
    return found;
}

#define KIND(kind) (1U << (kind))

static unsigned kinds_of(const ColumnPair *pair)
{
    return KIND(pair->column[SIDE_SOURCE]->kind) | KIND(pair->column[SIDE_TARGET]->kind);
}

static bool is_declared(const Pairing *pairing, const ColumnPair *pair, const char *pattern)
{
    /* SQLite gives a declared type no such meaning. */
    for (Side side = 0; side < N_SIDES; side++)
        if (!g_str_equal(pairing->shape[side]->product, "sqlite") &&
            g_regex_match_simple(pattern, pair->detail[side]->declared, G_REGEX_CASELESS, 0))
            return true;
    return false;
}

static Likeness likeness_of(const Pairing *pairing, const ColumnPair *pair)
{
    const unsigned numbers =
        KIND(DB_NUMBER) | KIND(DB_BOOLEAN) | KIND(DB_INTEGER) | KIND(DB_DECIMAL) | KIND(DB_FLOAT);
    const unsigned moments = KIND(DB_TIMESTAMP) | KIND(DB_INSTANT);
    unsigned kinds = kinds_of(pair) & ~KIND(DB_TEXT);
    if (!kinds)
        return is_declared(pairing, pair, "^(n?char|character|bpchar)\\b(?! varying)(?!.*\\[)") ? LIKE_PADDED
               : is_declared(pairing, pair, "^time\\b(?!.*\\[)")                                ? LIKE_CLOCK
                                                                                                : LIKE_TEXT;
    return kinds == KIND(DB_BINARY)                                   ? LIKE_BYTES
           : !(kinds & ~numbers)                                      ? LIKE_NUMBER
           : kinds & moments && !(kinds & ~(moments | KIND(DB_DATE))) ? LIKE_MOMENT
                                                                      : LIKE_TEXT;
}

/* The column of the target that stands for one of the source, or -1. */
static int partner_of(const Pairing *pairing, guint at)
{
    const GArray *ours = pairing->shape[SIDE_SOURCE]->columns, *theirs = pairing->shape[SIDE_TARGET]->columns;
    int found = db_columns_find(theirs, DB_COLUMN(ours, at)->name);
    return found >= 0 && db_columns_find(ours, DB_COLUMN(theirs, found)->name) == (int)at ? found : -1;
}

/* It does nothing for a column that is paired already, or has no partner. */
static void add_pair(Pairing *pairing, guint at)
{
    const int positions[N_SIDES] = {(int)at, partner_of(pairing, at)};
    if (positions[SIDE_TARGET] < 0 ||
        pairing_find(pairing, SIDE_SOURCE, DB_COLUMN(pairing->shape[SIDE_SOURCE]->columns, at)->name) >= 0)
        return;
    ColumnPair pair = {0};
    for (Side side = 0; side < N_SIDES; side++) {
        const DbColumn *column = DB_COLUMN(pairing->shape[side]->columns, positions[side]);
        pair.column[side] = column;
        pair.detail[side] = SHAPE_DETAIL(pairing->shape[side], positions[side]);
        pair.has_single |= column->kind == DB_FLOAT && column->precision == DB_SINGLE;
        g_array_append_vals(pairing->columns[side], column, 1);
    }
    pair.has_boolean = kinds_of(&pair) & KIND(DB_BOOLEAN);
    pair.has_text = kinds_of(&pair) & (KIND(DB_TEXT) | KIND(DB_BINARY));
    pair.likeness = likeness_of(pairing, &pair);
    g_array_append_val(pairing->pairs, pair);
}

static bool pair_named_key(Pairing *pairing, char *const *key, GError **error)
{
    for (; *key; key++) {
        int at = shape_need_column(pairing->shape[SIDE_SOURCE], *key, error);
        if (at < 0 || shape_need_column(pairing->shape[SIDE_TARGET], *key, error) < 0)
            return false;
        add_pair(pairing, (guint)at);
    }
    return true;
}

/* It does nothing unless both sides have all of that key. */
static void pair_own_key(Pairing *pairing, Side side, char *const *skip)
{
    const Shape *shape = pairing->shape[side];
    const GArray *columns = pairing->shape[SIDE_SOURCE]->columns;
    g_autofree int *positions = g_new(int, shape->key->len);
    for (guint i = 0; i < shape->key->len; i++) {
        positions[i] = db_columns_find(columns, DB_COLUMN(shape->columns, SHAPE_KEY(shape, i))->name);
        if (positions[i] < 0 || partner_of(pairing, (guint)positions[i]) < 0 ||
            db_column_is_among(columns, (guint)positions[i], skip))
            return;
    }
    for (guint i = 0; i < shape->key->len; i++)
        add_pair(pairing, (guint)positions[i]);
}

static void find_lone(Pairing *pairing, Side side, char *const *skip)
{
    const GArray *columns = pairing->shape[side]->columns;
    for (guint i = 0; i < columns->len; i++)
        if (pairing_find(pairing, side, DB_COLUMN(columns, i)->name) < 0 &&
            !db_column_is_among(columns, i, skip))
            g_ptr_array_add(pairing->lone[side], DB_COLUMN(columns, i)->name);
}

static bool check_skipped(Shape *const *shapes, char *const *skip, GError **error)
{
    for (; skip && *skip; skip++)
        if (db_columns_find(shapes[SIDE_TARGET]->columns, *skip) < 0 &&
            shape_need_column(shapes[SIDE_SOURCE], *skip, error) < 0)
            return false;
    return true;
}

Pairing *pairing_new(const Database *const *databases, Shape *const *shapes, char *const *key,
                     char *const *skip, GError **error)
{
    g_autoptr(Pairing) pairing = g_new0(Pairing, 1);
    pairing->pairs = g_array_new(false, false, sizeof(ColumnPair));
    for (Side side = 0; side < N_SIDES; side++) {
        pairing->database[side] = databases[side];
        pairing->shape[side] = shape_ref(shapes[side]);
        pairing->columns[side] = g_array_new(false, false, sizeof(DbColumn));
        pairing->lone[side] = g_ptr_array_new();
    }
    if (!check_skipped(shapes, skip, error) || (key && !pair_named_key(pairing, key, error)))
        return NULL;
    for (Side side = 0; side < N_SIDES && !pairing->pairs->len; side++)
        pair_own_key(pairing, side, skip);
    pairing->n_key = pairing->pairs->len;
    pairing->has_key = pairing->n_key > 0;
    for (guint i = 0; i < shapes[SIDE_SOURCE]->columns->len; i++)
        if (!db_column_is_among(shapes[SIDE_SOURCE]->columns, i, skip))
            add_pair(pairing, i);
    if (!pairing->has_key)
        pairing->n_key = pairing->pairs->len;
    for (Side side = 0; side < N_SIDES; side++)
        find_lone(pairing, side, skip);
    if (pairing->pairs->len)
        return g_steal_pointer(&pairing);
    error_set(error, DAYBOOK_ERROR_QUERY, "%s and %s have no column in common", shapes[SIDE_SOURCE]->name,
              shapes[SIDE_TARGET]->name);
    error_hint(error, "columns are matched by name; a view can rename them");
    return NULL;
}
