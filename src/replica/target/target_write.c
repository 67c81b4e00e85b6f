/* Chooses how rows reach a table: straight, or through a temporary table, the stage. */
#include "replica/target/copy_in.h"

enum {
    FEWEST_TO_COPY = 50, /* rows. Fewer take less time in one statement than COPY's round trips do */
    SPARING_COLUMNS = 3,
};

typedef struct {
    size_t rows;
    RowSupplier *supply;
    void *data;
} Supply;

static bool would_round(const DbColumn *wanted, const LaidColumn *laid, const DbColumn *actual)
{
    if (db_kind_has_time(wanted->kind))
        return actual->kind == DB_DATE;
    if (wanted->kind == DB_FLOAT)
        return db_kind_is_exact(actual->kind) ||
               (actual->precision == DB_SINGLE && wanted->precision != DB_SINGLE);
    if (!db_kind_is_exact(wanted->kind) || !db_kind_is_exact(actual->kind))
        return db_kind_is_exact(wanted->kind) && actual->kind == DB_FLOAT;
    int scale = laid->scale >= 0                                  ? laid->scale
                : wanted->kind == DB_NUMBER && !wanted->precision ? INT_MAX
                                                                  : wanted->scale;
    return (actual->kind == DB_INTEGER || actual->precision) && actual->scale < scale;
}

/* Somebody may have changed the table, and a database rounds without a word. */
static bool check_table(Target *target, const Layout *layout, GError **error)
{
    if (target->dialect->product == PRODUCT_SQLITE)
        return true;
    g_autoptr(GArray) actual = target_describe(
        target, PATTERN("SELECT $1 FROM $2 WHERE 1 = 0", layout->column_list, layout->quoted), error);
    for (guint i = 0; actual && i < layout->count; i++) {
        const DbColumn *wanted = DB_COLUMN(layout->shape->columns, i);
        if (!would_round(wanted, &layout->columns[i], DB_COLUMN(actual, i)))
            continue;
        db_fail(target->db, error, DAYBOOK_ERROR_INPUT,
                "column %s of %s has a type that would round its values", wanted->name, layout->table);
        return error_hint(error, "give it the type %s", layout->columns[i].type);
    }
    return actual != NULL;
}

static bool are_alike(const Layout *one, const Layout *other)
{
    g_autofree char *first = layout_create(one, true);
    g_autofree char *second = layout_create(other, true);
    return g_str_equal(first, second);
}

static const Layout *find_layout(Target *target, const char *table, const Shape *shape, GError **error)
{
    const Layout *known = g_hash_table_lookup(target->layouts, table);
    if (known && known->shape == shape)
        return known;
    g_autoptr(Layout) layout = layout_new(target->dialect, table, shape);
    if (!(known && are_alike(known, layout)) && !check_table(target, layout, error))
        return NULL;
    g_hash_table_replace(target->layouts, layout->table, layout);
    return g_steal_pointer(&layout);
}

typedef struct {
    const Writing *writing;
    CopyIn *copy; /* or NULL */
} Delivery;

static bool deliver(const RowBatch *batch, void *data, GError **error)
{
    const Delivery *delivery = data;
    const Writing *writing = delivery->writing;
    if (!layout_check_rows(writing->layout, batch, error))
        return false;
    if (!delivery->copy)
        return writing->target->write(writing, batch, error);
    g_autoptr(GBytes) encoded = copy_in_encode(delivery->copy, batch);
    return copy_in_send(delivery->copy, encoded, error);
}

static bool is_for_copy(const Target *target, const Supply *supply)
{
    return target->database.driver == &postgres_driver && supply->rows >= FEWEST_TO_COPY;
}

static bool write_rows(const Writing *writing, const Supply *supply, GError **error)
{
    const GArray *columns = writing->layout->shape->columns;
    g_autoptr(CopyIn) copy = NULL;
    if (is_for_copy(writing->target, supply) && !(copy = copy_in_new(writing, columns, false, error)))
        return false;
    Delivery delivery = {writing, copy};
    g_autoptr(RowBatch) batch = row_batch_new(columns, deliver, &delivery);
    return supply->supply(batch, supply->data, error) && row_batch_flush(batch, error) &&
           (!copy || copy_in_end(copy, error));
}

/* Returns the name of an empty stage with those columns. It lasts as long as the connection. */
static char *open_stage(Target *target, const Layout *layout, const char *columns, GError **error)
{
    const TargetStaging *staging = &target->dialect->staging;
    g_autofree char *definition = layout_create(layout, true);
    g_autofree char *identity = g_strconcat(definition, columns, NULL);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);
    g_autofree char *stage = g_strdup_printf("daybook_stage_%.24s", digest);
    char *sql = g_hash_table_add(target->used_stages, g_strdup(stage))
                    ? PATTERN(staging->create, stage, columns, layout->quoted)
                    : PATTERN(staging->clear, stage);
    return target_run(target, sql, error) ? g_steal_pointer(&stage) : NULL;
}

static char *row_image(const Layout *layout)
{
    const TargetStaging *staging = &layout->dialect->staging;
    g_autoptr(GString) cells = g_string_new(NULL);
    for (guint i = 0; i < layout->count; i++) {
        bool is_float = staging->float_cell && DB_COLUMN(layout->shape->columns, i)->kind == DB_FLOAT;
        g_string_append(cells, i ? staging->separator : "");
        pattern_append(cells, is_float ? staging->float_cell : staging->cell,
                       (const char *[]){layout->columns[i].quoted});
    }
    return PATTERN(staging->image, cells->str);
}

/* Making a row's image costs far more than looking at one of its numbers. */
static char *sparing_condition(const Layout *layout, const char *stage)
{
    /* MySQL cannot name a temporary table twice in a statement. */
    int left = layout->dialect->product == PRODUCT_MYSQL ? 1 : SPARING_COLUMNS;
    GString *condition = g_string_new("1 = 1");
    for (guint i = 0; i < layout->count && left; i++) {
        DbKind kind = DB_COLUMN(layout->shape->columns, i)->kind;
        if (kind != DB_INTEGER && kind != DB_DECIMAL)
            continue;
        pattern_append(condition, " AND ($1 IS NULL OR $1 IN (SELECT $1 FROM $2))",
                       (const char *[]){layout->columns[i].quoted, stage});
        left--;
    }
    return g_string_free(condition, false);
}

static bool remove_staged(Target *target, const Layout *layout, const char *stage, GError **error)
{
    g_autofree char *image = row_image(layout);
    g_autofree char *condition = sparing_condition(layout, stage);
    for (const char *const *step = target->dialect->staging.remove; *step; step++)
        if (!target_run(target, PATTERN(*step, layout->quoted, stage, image, condition, layout->column_list),
                        error))
            return false;
    return true;
}

/* In the order of the key, neighbours share their pages, which saves a fifth of the time. */
static bool upsert_staged(Target *target, const Layout *layout, const char *stage, GError **error)
{
    g_autofree char *upsert = layout_upsert(layout);
    return target_run(target,
                      PATTERN("INSERT INTO $1 ($2) SELECT $2 FROM $3 ORDER BY $4$5", layout->quoted,
                              layout->column_list, stage, layout->key_list, upsert),
                      error);
}

/* The planner knows nothing of a stage, and may know nothing of the table. Left with nested loops, it looks
 * each key up in the index. */
static bool delete_staged(Target *target, const Layout *layout, const char *stage, GError **error)
{
    g_autoptr(GString) same = g_string_new(NULL);
    for (guint i = 0; i < layout->count; i++)
        if (layout->columns[i].is_key)
            pattern_append(same, same->len ? " AND t.$1 = s.$1" : "t.$1 = s.$1",
                           (const char *[]){layout->columns[i].quoted});
    static const char plan[] =
        "SELECT set_config('enable_hashjoin', $1, true), set_config('enable_mergejoin', $1, true)";
    return target_run(target, PATTERN(plan, "'off'"), error) &&
           target_run(target,
                      PATTERN("DELETE FROM $1 t USING $2 s WHERE $3", layout->quoted, stage, same->str),
                      error) &&
           target_run(target, PATTERN(plan, "NULL"), error);
}

static bool write_staged(Target *target, const Layout *layout, WriteKind kind, const Supply *supply,
                         GError **error)
{
    bool is_delete = kind == WRITE_DELETE;
    g_autofree char *stage =
        open_stage(target, layout, is_delete ? layout->key_list : layout->column_list, error);
    if (!stage ||
        !write_rows(&(Writing){target, layout, stage, is_delete ? kind : WRITE_INSERT}, supply, error))
        return false;
    if (kind == WRITE_REMOVE_ONE)
        return remove_staged(target, layout, stage, error);
    return is_delete ? delete_staged(target, layout, stage, error)
                     : upsert_staged(target, layout, stage, error);
}

bool target_write(Target *target, const char *table, const Shape *shape, WriteKind kind, size_t rows,
                  RowSupplier *supply, void *data, GError **error)
{
    if (rows == 0)
        return true;
    const Layout *layout = find_layout(target, table, shape, error);
    if (!layout)
        return target_outcome(false, error);
    Supply supplied = {rows, supply, data};
    bool is_staged = kind == WRITE_REMOVE_ONE ? target->dialect->staging.create != NULL
                                              : kind != WRITE_INSERT && is_for_copy(target, &supplied);
    return target_outcome(
        is_staged ? write_staged(target, layout, kind, &supplied, error)
                  : write_rows(&(Writing){target, layout, layout->quoted, kind}, &supplied, error),
        error);
}
