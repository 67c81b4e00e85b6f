#include "replica/reconcile/repair.h"

#include "replica/ledger_hold.h"
#include "sources/drivers/values.h"

#include <sys/stat.h>

enum {
    ROWS_IN_WRITE = 50000,
    BYTES_IN_WRITE = 16 << 20,
};

typedef struct {
    const RepairSite *site;
    Target *target;
    Side typed_by; /* whose types the rows are written in: a replica's table is made from the source's */
    Shape *shape;  /* of what is written. It has no key if the rows go as a multiset */
    GArray *pairs; /* of guint: the pair of each of its columns */
    WriteKind kind;
    Side from;       /* of the rows that wait */
    GString *packed; /* those rows */
    GArray *offsets; /* of size_t, into `packed`: one for each copy */
} Mending;

static void mending_clear(Mending *mending)
{
    g_clear_pointer(&mending->target, target_close);
    g_clear_pointer(&mending->shape, shape_unref);
    g_array_unref(mending->pairs);
    g_array_unref(mending->offsets);
    g_string_free(mending->packed, true);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Mending, mending_clear)

static bool target_has_the_key(const Pairing *pairing)
{
    const Shape *shape = pairing->shape[SIDE_TARGET];
    for (guint i = 0; i < shape->key->len; i++) {
        int at = pairing_find(pairing, SIDE_TARGET, DB_COLUMN(shape->columns, SHAPE_KEY(shape, i))->name);
        if (at < 0 || (guint)at >= pairing->n_key)
            return false;
    }
    return pairing->has_key && shape->key->len == pairing->n_key;
}

static void choose_columns(Mending *mending)
{
    const Pairing *pairing = mending->site->pairing;
    const Shape *whole = pairing->shape[mending->typed_by];
    bool is_keyed = mending->site->replica ? pairing->has_key : target_has_the_key(pairing);
    mending->shape = shape_new(whole->product, whole->schema, whole->table, whole->quoted);
    for (guint i = 0; i < pairing->pairs->len; i++) {
        const ColumnPair *pair = COLUMN_PAIR(pairing, i);
        if (pair->detail[SIDE_TARGET]->is_generated && !(is_keyed && i < pairing->n_key))
            continue;
        shape_add(mending->shape, pair->column[mending->typed_by], pair->detail[mending->typed_by]);
        g_array_append_val(mending->pairs, i);
        if (is_keyed && i < pairing->n_key)
            g_array_append_val(mending->shape->key, i);
    }
}

/* A value crosses from one type to another in its canonical form. */
static void put_cell(const Mending *mending, RowBatch *batch, guint column, Spelled cell)
{
    ColumnPair pair = *COLUMN_PAIR(mending->site->pairing, g_array_index(mending->pairs, guint, column));
    DbKind from = pair.column[mending->from]->kind, to = pair.column[mending->typed_by]->kind;
    g_autoptr(GString) text = g_string_new(NULL);
    pair.has_single = false;
    if (from != to && to != DB_TEXT && pair.likeness != LIKE_BYTES)
        canonical_append(text, &pair, mending->from, cell);
    else
        g_string_append_len(text, cell.text, cell.length);
    if (to == DB_DATE && g_str_has_suffix(text->str, " 00:00:00"))
        g_string_truncate(text, text->len - strlen(" 00:00:00"));
    g_autoptr(GString) bytes = from == DB_BINARY ? db_value_bytes(text->str) : NULL;
    const GString *value = bytes ? bytes : text;
    if (cell.state == SPELLED_ODD && from == to)
        row_batch_put_text(batch, column, DB_ODD, cell.text, cell.length);
    else
        row_batch_put_unchecked(batch, column, value->str, value->len);
}

static bool supply_rows(RowBatch *batch, void *data, GError **error)
{
    const Mending *mending = data;
    guint count = mending->site->pairing->pairs->len;
    g_autofree Spelled *cells = g_new(Spelled, count);
    for (guint row = 0; row < mending->offsets->len; row++) {
        cells_unpack(mending->packed->str + g_array_index(mending->offsets, size_t, row), cells, count);
        for (guint i = 0; i < mending->pairs->len; i++) {
            Spelled cell = cells[g_array_index(mending->pairs, guint, i)];
            if (cell.state == SPELLED_NULL ||
                (mending->kind == WRITE_DELETE && i >= mending->shape->key->len))
                row_batch_put_null(batch, i);
            else
                put_cell(mending, batch, i, cell);
        }
        if (!row_batch_end_row(batch, error))
            return false;
    }
    return true;
}

static bool write_waiting(Mending *mending, GError **error)
{
    bool is_written = !mending->offsets->len ||
                      target_write(mending->target, mending->site->table, mending->shape, mending->kind,
                                   mending->offsets->len, supply_rows, mending, error);
    g_string_truncate(mending->packed, 0);
    g_array_set_size(mending->offsets, 0);
    return is_written;
}

static bool fits_key(const Mending *mending, const Difference *difference)
{
    guint count = mending->shape->key->len;
    g_autofree Spelled *cells = g_new(Spelled, count);
    cells_unpack(difference->packed[mending->from], cells, count);
    for (guint i = 0; i < count; i++)
        if (cells[i].state == SPELLED_NULL)
            return false;
    return !count || !difference->is_key_shared;
}

static bool take_fault(const Difference *difference, void *data, GError **error)
{
    Mending *mending = data;
    const char *packed = difference->packed[mending->from];
    if (!packed || (mending->kind == WRITE_DELETE && difference->packed[SIDE_SOURCE]) ||
        !fits_key(mending, difference))
        return true;
    if (mending->kind == WRITE_REMOVE_ONE && difference->packed[SIDE_SOURCE] &&
        mending->site->pairing->lone[SIDE_TARGET]->len) {
        error_set(error, DAYBOOK_ERROR_FAILED,
                  "%s has no such key, so a changed row would lose its column %s", mending->site->table,
                  (const char *)mending->site->pairing->lone[SIDE_TARGET]->pdata[0]);
        return error_hint(error, "nothing was repaired; give the table the key that it is compared by");
    }
    for (int64_t copy = 0; copy < difference->copies; copy++) {
        g_array_append_val(mending->offsets, mending->packed->len);
        g_string_append_len(mending->packed, packed,
                            (gssize)cells_size(packed, mending->site->pairing->pairs->len));
        if ((mending->offsets->len == ROWS_IN_WRITE || mending->packed->len > BYTES_IN_WRITE) &&
            !write_waiting(mending, error))
            return false;
    }
    return true;
}

static bool write_faults(Mending *mending, Inquiry *inquiry, Side from, WriteKind kind, GError **error)
{
    mending->from = from;
    mending->kind = kind;
    return inquiry_walk(inquiry, take_fault, mending, error) && write_waiting(mending, error);
}

/* While the streams are held the target stands still, at a state no later than the source's that is read. A
 * keyed row is then brought forward, and the changes on their way bring it to the same end. Without a key
 * they would count twice, so only a difference that is still just as it was is mended.
 *
 * Rows go before others come, since to the target ABC may be the same key as abc. */
bool repair_faults(const RepairSite *site, Inquiry *inquiry, GError **error)
{
    g_auto(Mending) mending = {site,
                               target_open(site->pairing->database[SIDE_TARGET], error),
                               site->replica ? SIDE_SOURCE : SIDE_TARGET,
                               .pairs = g_array_new(false, false, sizeof(guint)),
                               .packed = g_string_new(NULL),
                               .offsets = g_array_new(false, false, sizeof(size_t))};
    choose_columns(&mending);
    bool is_keyed = mending.shape->key->len;
    return mending.target && target_begin(mending.target, error) &&
           (!site->replica || ledger_hold(mending.target, site->replica, error)) &&
           inquiry_look_again(inquiry, error) &&
           write_faults(&mending, inquiry, SIDE_TARGET, is_keyed ? WRITE_DELETE : WRITE_REMOVE_ONE, error) &&
           write_faults(&mending, inquiry, SIDE_SOURCE, is_keyed ? WRITE_UPSERT : WRITE_INSERT, error) &&
           target_commit(mending.target, error);
}

/* What tells the database from any other, for the caller to free. */
static char *database_identity(Db *db, GError **error)
{
    const char *product = db_product(db);
    const char *question =
        g_str_equal(product, "postgresql")
            ? "SELECT current_database() || ' ' || extract(epoch FROM pg_postmaster_start_time())"
        : g_str_equal(product, "mysql")  ? "SELECT CONCAT_WS(' ', @@hostname, @@port, @@datadir, @@server_id)"
        : g_str_equal(product, "sqlite") ? "SELECT file FROM pragma_database_list WHERE name = 'main'"
                                         : NULL;
    if (!question)
        return g_strdup(db->database->url);
    g_autoptr(GPtrArray) answer = db_ask_text(db, question, error);
    struct stat file;
    if (answer && g_str_equal(product, "sqlite") && stat(DB_ANSWER(answer, 0, 0), &file) == 0)
        return g_strdup_printf("%ju %ju", (uintmax_t)file.st_dev, (uintmax_t)file.st_ino);
    return answer ? g_strdup(DB_ANSWER(answer, 0, 0)) : NULL;
}

bool repair_check_apart(const Pairing *pairing, Db *const *dbs, GError **error)
{
    const char *name = pairing->shape[SIDE_SOURCE]->name;
    if (!g_str_equal(name, pairing->shape[SIDE_TARGET]->name))
        return true;
    g_autofree char *ours = database_identity(dbs[SIDE_SOURCE], error);
    g_autofree char *theirs = ours ? database_identity(dbs[SIDE_TARGET], error) : NULL;
    if (!theirs || !g_str_equal(ours, theirs))
        return theirs != NULL;
    error_set(error, DAYBOOK_ERROR_USAGE, "the source and the target are the same table, %s", name);
    return error_hint(error, "--repair writes the second table, and never the first");
}
