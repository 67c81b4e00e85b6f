#include "replica/stream/copier.h"

#include "replica/target/target.h"
#include "sources/extract/extract.h"

static void job_free(void *data)
{
    CopyJob *job = data;
    g_free(job->name);
    g_free(job->hidden);
    shape_unref(job->shape);
    g_clear_error(&job->failure);
    g_free(job);
}

Copier *copier_new(Charter *charter, const char *capture)
{
    Copier *copier = g_new(Copier, 1);
    *copier =
        (Copier){charter_ref(charter), g_strdup(capture), .jobs = g_ptr_array_new_with_free_func(job_free)};
    return copier;
}

void copier_add(Copier *copier, const char *name, const char *hidden, Shape *shape)
{
    CopyJob *job = g_new(CopyJob, 1);
    *job = (CopyJob){g_strdup(name), g_strdup(hidden), .shape = shape_ref(shape)};
    g_ptr_array_add(copier->jobs, job);
}

CopyJob *copier_job(const Copier *copier, const char *name)
{
    for (guint i = 0; copier && i < copier->jobs->len; i++) {
        CopyJob *job = copier->jobs->pdata[i];
        if (!job->is_void && g_str_equal(job->name, name))
            return job;
    }
    return NULL;
}

void copier_free(Copier *copier)
{
    for (guint i = 0; i < copier->jobs->len; i++)
        ((CopyJob *)copier->jobs->pdata[i])->is_void = true;
    g_clear_pointer(&copier->thread, g_thread_join);
    g_ptr_array_unref(copier->jobs);
    g_clear_error(&copier->failure);
    charter_unref(copier->charter);
    g_free(copier->capture);
    g_free(copier);
}

static bool count_rows(int64_t rows, int64_t expected, void *data)
{
    CopyJob *job = data;
    job->rows = rows;
    job->expected = expected;
    return !job->is_void;
}

/* The table may have changed since its shape was read. The stream then sees that, and copies it again. */
static Relation *open_relation(Db *db, const Shape *shape, GError **error)
{
    g_autoptr(Relation) relation = relation_open(db, &(RelationRequest){.table = shape->quoted}, error);
    if (!relation)
        return NULL;
    g_autoptr(GArray) chosen = g_array_new(false, false, sizeof(DbColumn));
    for (guint i = 0; i < shape->columns->len; i++) {
        const DbColumn *wanted = DB_COLUMN(shape->columns, i);
        int place = db_columns_find(relation->columns, wanted->name);
        const DbColumn *found = place < 0 ? NULL : DB_COLUMN(relation->columns, place);
        if (!found || found->kind != wanted->kind || found->precision != wanted->precision ||
            found->scale != wanted->scale) {
            error_set(error, DAYBOOK_ERROR_BUSY, "the column %s of %s changed as its copy began",
                      wanted->name, shape->name);
            return NULL;
        }
        g_array_append_vals(chosen, found, 1);
    }
    g_array_unref(relation->chosen);
    relation->chosen = g_steal_pointer(&chosen);
    return g_steal_pointer(&relation);
}

static bool make_hidden(const Replica *replica, const CopyJob *job, GError **error)
{
    g_autoptr(Target) target = target_open(replica->target, error);
    return target && target_drop(target, job->hidden, error) &&
           target_create(target, job->hidden, job->shape, false, error);
}

static bool add_key(const Replica *replica, const CopyJob *job, GError **error)
{
    g_autoptr(Target) target = target_open(replica->target, error);
    return target && target_add_key(target, job->hidden, job->shape, error);
}

static bool copy_table(const Replica *replica, Pool *pool, CopyJob *job, GError **error)
{
    g_autoptr(Relation) relation = open_relation(pool_db(pool), job->shape, error);
    g_autoptr(Ranges) ranges = relation ? ranges_plan(pool_db(pool), relation, pool_size(pool), error) : NULL;
    if (!ranges || !make_hidden(replica, job, error))
        return false;
    g_autoptr(Sink) sink = target_sink_new(replica->target, job->hidden, job->shape);
    Extract extract = {relation, ranges, sink, 0};
    if (!extract_run(pool, &extract, 1, &(ExtractOptions){replica->folder, count_rows, job}, error))
        return false;
    job->rows = job->expected = extract.rows;
    return add_key(replica, job, error);
}

static Pool *open_snapshot(Copier *copier, GError **error)
{
    const Replica *replica = copier->charter->replica;
    g_autofree CaptureTable *tables = g_new(CaptureTable, copier->jobs->len);
    for (guint i = 0; i < copier->jobs->len; i++)
        tables[i] = (CaptureTable){((const CopyJob *)copier->jobs->pdata[i])->shape, true, true};
    CaptureSpec spec = {replica->source, replica->setting, copier->capture, tables,
                        .count = copier->jobs->len};
    Pool *pool = replica->capture->open_copy(&spec, &copier->moment, error);
    copier->has_moment = pool != NULL;
    return pool;
}

/* A failure spoils the pool, so the jobs after it are left to another copier. */
static void *copy_all(void *data)
{
    Copier *copier = data;
    g_autoptr(Pool) pool = open_snapshot(copier, &copier->failure);
    for (guint i = 0; pool && i < copier->jobs->len; i++) {
        CopyJob *job = copier->jobs->pdata[i];
        g_autoptr(GError) failure = NULL;
        if (job->is_void)
            continue;
        bool is_copied = copy_table(copier->charter->replica, pool, job, &failure);
        bool is_refused = g_error_matches(failure, DAYBOOK_ERROR, DAYBOOK_ERROR_INPUT);
        if (!job->is_void)
            *(is_refused ? &job->failure : &copier->failure) = g_steal_pointer(&failure);
        job->is_over = is_copied || job->failure;
        if (!is_copied)
            break;
    }
    g_clear_pointer(&pool, pool_close);
    copier->has_ended = true;
    return NULL;
}

void copier_start(Copier *copier)
{
    copier->thread = g_thread_new("copy", copy_all, copier);
}
