#include "replica/reconcile/sighting.h"

#include "replica/reconcile/row_filter.h"
#include "sources/driver.h"
#include "sources/extract/ranges.h"
#include "sources/pool.h"

#include <stdlib.h>

enum {
    ROWS_FOR_ONE_CONNECTION = 20000
};

typedef struct {
    Sighting *sighting;
    Side side;
    Database database;
    Pool *pool;
    Relation *relation;
    Ranges *ranges; /* NULL until they are needed */
    const Sweep *sweep;
    GError *failure;
} Viewpoint;

struct Sighting {
    const Pairing *pairing;
    Hashing hashing;
    Viewpoint sides[N_SIDES];
};

struct Slice {
    const Viewpoint *viewpoint;
    Db *db;
    const DbSql *range; /* or NULL */
};

Buckets buckets_all(void)
{
    Buckets buckets = {0, g_array_new(false, true, sizeof(uint32_t))};
    g_array_set_size(buckets.list, 1);
    return buckets;
}

void buckets_clear(Buckets *buckets)
{
    g_clear_pointer(&buckets->list, g_array_unref);
}

static int compare_buckets(const void *a, const void *b)
{
    return (int)*(const uint32_t *)a - (int)*(const uint32_t *)b;
}

int buckets_find(const Buckets *buckets, uint32_t hash)
{
    uint32_t bucket = hash & ((1U << buckets->bits) - 1);
    guint at;
    return g_array_binary_search(buckets->list, &bucket, compare_buckets, &at) ? (int)at : -1;
}

void sighting_close(Sighting *sighting)
{
    for (Side side = 0; side < N_SIDES; side++) {
        Viewpoint *viewpoint = &sighting->sides[side];
        g_clear_pointer(&viewpoint->ranges, ranges_free);
        g_clear_pointer(&viewpoint->relation, relation_free);
        g_clear_pointer(&viewpoint->pool, pool_close);
    }
    g_free(sighting);
}

static bool on_both_sides(Sighting *sighting, GThreadFunc work, GError **error)
{
    Viewpoint *source = &sighting->sides[SIDE_SOURCE], *target = &sighting->sides[SIDE_TARGET];
    GThread *other = g_thread_new("target", work, target);
    work(source);
    g_thread_join(other);
    GError **first = source->failure ? &source->failure : &target->failure;
    if (!*first)
        return true;
    g_propagate_error(error, g_steal_pointer(first));
    g_clear_error(&target->failure);
    return false;
}

static void *open_viewpoint(void *data)
{
    Viewpoint *viewpoint = data;
    char *table = viewpoint->sighting->pairing->shape[viewpoint->side]->quoted;
    viewpoint->pool = pool_open(&viewpoint->database, (char *[]){table, NULL}, &viewpoint->failure);
    if (viewpoint->pool)
        viewpoint->relation =
            relation_open(pool_db(viewpoint->pool), &(RelationRequest){.table = table}, &viewpoint->failure);
    return NULL;
}

static bool narrow_viewpoint(Viewpoint *viewpoint, char *const *where, GError **error)
{
    Relation *relation = viewpoint->relation;
    DbSql *filter =
        row_filter_sql(where, viewpoint->sighting->pairing, viewpoint->side, pool_db(viewpoint->pool), error);
    if (!filter)
        return false;
    relation_narrow(relation, filter);
    /* In the database's own zone, an hour may come twice. */
    for (guint i = 0; relation->filter->is_users && i < relation->columns->len; i++)
        DB_COLUMN(relation->columns, i)->can_split &= DB_COLUMN(relation->columns, i)->kind != DB_INSTANT;
    return true;
}

Sighting *sighting_open(const Pairing *pairing, char *const *where, GError **error)
{
    g_autoptr(Sighting) sighting = g_new0(Sighting, 1);
    sighting->pairing = pairing;
    for (Side side = 0; side < N_SIDES; side++) {
        sighting->sides[side] = (Viewpoint){sighting, side, *pairing->database[side], .pool = NULL};
        sighting->sides[side].database.is_writable = false;
    }
    if (!on_both_sides(sighting, open_viewpoint, error))
        return NULL;
    Db *dbs[N_SIDES];
    for (Side side = 0; side < N_SIDES; side++) {
        dbs[side] = pool_db(sighting->sides[side].pool);
        if (where && !narrow_viewpoint(&sighting->sides[side], where, error))
            return NULL;
    }
    return hashing_choose(&sighting->hashing, pairing, dbs, error) ? g_steal_pointer(&sighting) : NULL;
}

const Hashing *sighting_hashing(const Sighting *sighting)
{
    return &sighting->hashing;
}

int64_t sighting_rows(const Sighting *sighting)
{
    return MAX(sighting->sides[SIDE_SOURCE].relation->table->rows,
               sighting->sides[SIDE_TARGET].relation->table->rows);
}

static bool is_users(const Viewpoint *viewpoint)
{
    return viewpoint->relation->filter && viewpoint->relation->filter->is_users;
}

/* The planner takes each row for a bucket of its own, and would sort them. The text of a range or an array of
 * timestamps follows the session's zone, which two servers need not share. */
static bool prepare_postgres(const Slice *slice, GError **error)
{
    const Hashing *hashing = &slice->viewpoint->sighting->hashing;
    g_autoptr(DbSql) sql =
        db_sql_new("SELECT set_config('enable_sort', 'off', true), set_config('jit', 'off', true)");
    if (hashing->hasher[SIDE_SOURCE] == hashing->hasher[SIDE_TARGET] && !is_users(slice->viewpoint))
        db_sql_add(sql, ", set_config('TimeZone', 'UTC', true)");
    g_autoptr(GPtrArray) answer = db_ask(slice->db, sql, error);
    return answer != NULL;
}

static bool read_slice(void *data, size_t task, Db *db, GError **error)
{
    const Viewpoint *viewpoint = data;
    Slice slice = {viewpoint, db, g_array_index(viewpoint->ranges->list, Range, task).condition};
    g_autoptr(GError) failure = NULL;
    if ((viewpoint->sighting->hashing.hasher[viewpoint->side] != HASHER_POSTGRES ||
         prepare_postgres(&slice, &failure)) &&
        viewpoint->sweep->read(viewpoint->sweep->data, viewpoint->side, &slice, &failure))
        return true;
    /* The pool would run it again, and rows would count twice. */
    if (failure->code == DAYBOOK_ERROR_UNREACHABLE)
        failure->code = DAYBOOK_ERROR_FAILED;
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

/* Each slice gives a sum for every bucket, so where the database hashes, there is one for each connection. */
static Ranges *plan_slices(const Viewpoint *viewpoint, GError **error)
{
    Relation *relation = viewpoint->relation;
    const DbTable *table = relation->table;
    bool is_small =
        table->rows && table->rows < ROWS_FOR_ONE_CONNECTION && table->pages < ROWS_FOR_ONE_CONNECTION / 10;
    size_t jobs = is_small ? 1 : pool_size(viewpoint->pool);
    if (viewpoint->sighting->hashing.hasher[viewpoint->side] >= HASHER_POSTGRES &&
        !pool_db(viewpoint->pool)->wants_ranges)
        relation->most_ranges = jobs;
    return ranges_plan(pool_db(viewpoint->pool), relation, jobs, error);
}

static void *sweep_side(void *data)
{
    Viewpoint *viewpoint = data;
    if (!viewpoint->sweep->is_wanted[viewpoint->side])
        return NULL;
    if (!viewpoint->ranges)
        viewpoint->ranges = plan_slices(viewpoint, &viewpoint->failure);
    if (viewpoint->ranges)
        pool_run(viewpoint->pool,
                 &(PoolTasks){.count = viewpoint->ranges->list->len, .run = read_slice, .data = viewpoint},
                 &viewpoint->failure);
    return NULL;
}

bool sighting_sweep(Sighting *sighting, const Sweep *sweep, GError **error)
{
    for (Side side = 0; side < N_SIDES; side++)
        sighting->sides[side].sweep = sweep;
    return on_both_sides(sighting, sweep_side, error);
}

static DbSql *statement_new(const Slice *slice, const char *text)
{
    DbSql *sql = db_sql_new(text);
    sql->is_users = is_users(slice->viewpoint);
    return sql;
}

/* SQLite can pass over the integers that are in other buckets. */
static void add_bucket_test(DbSql *sql, const Slice *slice)
{
    const Hashing *hashing = &slice->viewpoint->sighting->hashing;
    const Buckets *buckets = slice->viewpoint->sweep->buckets;
    Side side = slice->viewpoint->side;
    bool is_here = hashing->hasher[side] == HASHER_HERE;
    if (!buckets->bits || (is_here && !hashing_has_plain_key(hashing)))
        return;
    db_sql_add(sql, sql->text->len ? " AND (" : "(");
    if (is_here) {
        db_sql_add(sql, "typeof(");
        db_sql_add_name(sql, slice->db, COLUMN_PAIR(hashing->pairing, 0)->column[side]->name);
        db_sql_add(sql, ") <> 'integer' OR ");
    }
    hashing_add_bucket(sql, hashing, side, slice->db, buckets->bits);
    for (guint i = 0; i < buckets->list->len; i++)
        g_string_append_printf(sql->text, "%s%u", i ? "," : " IN (",
                               g_array_index(buckets->list, uint32_t, i));
    db_sql_add(sql, "))");
}

static void add_from_where(DbSql *sql, const Slice *slice)
{
    g_autoptr(DbSql) condition = statement_new(slice, slice->range ? "(" : "");
    if (slice->range) {
        db_sql_add_sql(condition, slice->range);
        db_sql_add(condition, ")");
    }
    add_bucket_test(condition, slice);
    db_sql_add(sql, " FROM ");
    relation_add_from(sql, slice->viewpoint->relation);
    relation_add_where(sql, slice->viewpoint->relation, condition->text->len ? condition : NULL);
}

GPtrArray *slice_ask_sums(Slice *slice, unsigned bits, GError **error)
{
    const Viewpoint *viewpoint = slice->viewpoint;
    g_autoptr(DbSql) sql = statement_new(slice, "SELECT ");
    hashing_add_bucket(sql, &viewpoint->sighting->hashing, viewpoint->side, slice->db, bits);
    db_sql_add(sql, " AS daybook_bucket, count(*) AS daybook_rows, ");
    hashing_add_sum(sql, &viewpoint->sighting->hashing, viewpoint->side, slice->db);
    db_sql_add(sql, " AS daybook_sum");
    add_from_where(sql, slice);
    db_sql_add(sql, " GROUP BY 1");
    return db_ask(slice->db, sql, error);
}

typedef struct {
    const Viewpoint *viewpoint;
    RowForm *row;
    FormReceiver *receive;
    void *data;
} Forming;

static bool form_rows(const RowBatch *batch, void *data, GError **error)
{
    const Forming *forming = data;
    const Hashing *hashing = &forming->viewpoint->sighting->hashing;
    const Buckets *buckets = forming->viewpoint->sweep->buckets;
    bool must_choose = buckets->bits && hashing->hasher[forming->viewpoint->side] == HASHER_HERE;
    for (size_t at = 0; at < batch->rows; at++) {
        row_form_take_key(forming->row, batch, at);
        if ((!must_choose || buckets_find(buckets, hashing_key(hashing, forming->row)) >= 0) &&
            !forming->receive(forming->row, batch, at, forming->data, error))
            return false;
    }
    return true;
}

bool slice_read_rows(Slice *slice, FormReceiver *receive, void *data, GError **error)
{
    const Viewpoint *viewpoint = slice->viewpoint;
    const GArray *columns = viewpoint->sighting->pairing->columns[viewpoint->side];
    g_autoptr(DbSql) sql = statement_new(slice, "SELECT ");
    for (guint i = 0; i < columns->len; i++) {
        const DbColumn *column = DB_COLUMN(columns, i);
        db_sql_add(sql, i ? ", " : "");
        if (column->kind == DB_INSTANT && sql->is_users && slice->db->driver->add_in_utc)
            slice->db->driver->add_in_utc(sql, slice->db, column->name);
        else
            db_sql_add_name(sql, slice->db, column->name);
    }
    add_from_where(sql, slice);
    g_auto(RowForm) row = row_form_new(viewpoint->sighting->pairing, viewpoint->side);
    return db_read(slice->db, sql, columns, form_rows, &(Forming){viewpoint, &row, receive, data}, error);
}
