/* A member has a line if it has rows in any cell that the pivot shows. With months across, that is more than
 * its total reads: a branch that closed in March has no total, but it has January. */
#include "pivot/members.h"

#include "base/memory.h"
#include "pivot/arrange.h"
#include "pivot/only.h"
#include "pivot/ranking.h"
#include "query/request_json.h"

#define NO_MEMBER UINT32_MAX

typedef struct {
    Inquiry inquiry;
    Side side;
    const Shelf *shelf;
    Outline *outline;
    GString *key;
    bool is_head;
} Builder;

typedef struct {
    size_t depth;
    Walker rows;         /* its members in their own order, where neighbours may repeat one */
    uint32_t *members;   /* for each of those rows that is open, its member; else NO_MEMBER */
    GArray *open;        /* of uint32_t */
    GPtrArray *rankings; /* as in Siblings */
} Level;

static void level_clear(Level *level)
{
    g_clear_pointer(&level->rows.result, result_free);
    g_clear_pointer(&level->members, g_free);
    g_clear_pointer(&level->open, g_array_unref);
    for (guint i = 0; level->rankings && i < level->rankings->len; i++)
        g_clear_pointer(&level->rankings->pdata[i], ranking_free);
    g_clear_pointer(&level->rankings, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Level, level_clear)

/* Enough of the measures to make the same members appear as all of them would. */
static uint64_t add_deciding_measures(const Layout *layout, json_t *question)
{
    uint64_t reads = 0;
    for (guint i = 0; i < layout->measures->len; i++) {
        if (measure_reads(layout->measures->pdata[i]) & ~reads)
            question_measure(question, layout->measures->pdata[i]);
        reads |= measure_reads(layout->measures->pdata[i]);
    }
    return reads;
}

/* Returns how many it added. */
static size_t add_date_fields(const Layout *layout, const Shelf *shelf, size_t from, size_t to,
                              json_t *question)
{
    size_t added = 0;
    for (size_t level = from; level < to; level++) {
        if (layout_is_date(layout, shelf->fields->pdata[level])) {
            question_by(question, shelf->fields->pdata[level]);
            added++;
        }
    }
    return added;
}

json_t *members_inputs(const Layout *layout, Side side)
{
    json_t *inputs = question_new(layout);
    const Shelf *across = &layout->sides[!side];
    add_deciding_measures(layout, inputs);
    add_date_fields(layout, across, 0, across->deepest, inputs);
    json_object_set_new(inputs, "side",
                        json_pack("[iO?O?]", (int)side, layout->sides[side].spelling,
                                  request_get(across->spelling, "fields")));
    return inputs;
}

static bool rank_level(Builder *builder, Level *level, const GArray *parents, GError **error)
{
    const Shelf *shelf = builder->shelf;
    level->rankings = g_ptr_array_new();
    g_ptr_array_set_size(level->rankings, (gint)shelf->keeps->len + 1);
    for (guint i = 0; i <= shelf->keeps->len; i++) {
        const Keep *keep = i < shelf->keeps->len ? &g_array_index(shelf->keeps, Keep, i) : NULL;
        if (keep ? keep->level + 1 != level->depth : !shelf->sort.figure.measure)
            continue;
        level->rankings->pdata[i] =
            ranking_new(&builder->inquiry, builder->side, keep ? &keep->by : &shelf->sort, builder->outline,
                        parents, error);
        if (!level->rankings->pdata[i])
            return false;
    }
    return true;
}

static bool reads_the_same(const Criterion *by, uint64_t reads)
{
    return !by->at_depth && !by->except &&
           reads ==
               (measure_reads(by->figure.measure) | (by->figure.then ? measure_reads(by->figure.then) : 0));
}

/* Grouping millions of members is most of the work, so a ranking of their totals that has them all serves
 * twice. */
static Result *rows_of_a_ranking(const Shelf *shelf, const Level *level, uint64_t reads)
{
    for (guint i = 0; i < level->rankings->len; i++) {
        const Ranking *ranking = level->rankings->pdata[i];
        const Criterion *by = i < shelf->keeps->len ? &g_array_index(shelf->keeps, Keep, i).by : &shelf->sort;
        if (ranking && reads_the_same(by, reads))
            return result_share(ranking->own.result);
    }
    return NULL;
}

static void ask_for_head(json_t *question, bool descending, const char *name)
{
    json_object_set_new(question, "order", json_pack("[s+]", descending ? "-" : "", name));
    json_object_set_new(question, "limit", json_integer(MEMBERS_HEAD));
}

static Result *find_rows(Builder *builder, const Level *level, const GArray *parents, GError **error)
{
    const Layout *layout = builder->inquiry.layout;
    const Shelf *shelf = builder->shelf, *across = &layout->sides[!builder->side];
    json_auto_t *members = question_new(layout);
    question_by_first(members, shelf->fields, level->depth);
    outline_narrow(builder->outline, shelf->fields, parents, members);

    json_auto_t *cells = json_deep_copy(members);
    uint64_t reads = add_deciding_measures(layout, cells);
    /* Finer cells add no member to a measure that reads every date, and a summary may not have them. */
    size_t n_finer = layout_has_archive(layout) && reads_every_date(reads)
                         ? 0
                         : add_date_fields(layout, shelf, level->depth, shelf->deepest, cells) +
                               add_date_fields(layout, across, 0, across->deepest, cells);
    Result *ranked = n_finer ? NULL : rows_of_a_ranking(shelf, level, reads);
    if (ranked)
        return ranked;
    for (size_t i = 0; i < level->depth; i++)
        if (layout_is_date(layout, shelf->fields->pdata[i]))
            return inquiry_ask(&builder->inquiry, cells, error);

    g_autoptr(Plan) plan = inquiry_plan(&builder->inquiry, cells, error);
    if (!plan)
        return NULL;
    builder->inquiry.remarks.is_coarse |= plan->query->is_coarse;
    g_autoptr(GArray) dates = query_row_dates(plan->query, false);
    question_on_dates(members, layout, dates);
    if (builder->is_head)
        ask_for_head(members, shelf->descending, ((const Field *)shelf->fields->pdata[0])->name);
    return inquiry_ask(&builder->inquiry, members, error);
}

static bool is_open(const Builder *builder, const Value *path, size_t depth)
{
    const Shelf *shelf = builder->shelf;
    GHashTable *exceptions = depth < shelf->depth ? shelf->closed : shelf->open;
    if (depth >= shelf->deepest || !g_hash_table_size(exceptions))
        return depth < MIN(shelf->depth, shelf->deepest);
    path_key(builder->key, shelf->fields, path, depth);
    return g_hash_table_contains(exceptions, builder->key->str) == (exceptions == shelf->open);
}

static void add_children(Builder *builder, Level *level, uint32_t parent, SortEntry *entries, size_t n)
{
    const Table *table = level->rows.result->tables->pdata[0];
    Type type = ((const Field *)builder->shelf->fields->pdata[level->depth - 1])->type;
    size_t first_row = entries[0].item, last_row = entries[n - 1].item;
    bool wants_others = false;
    size_t kept =
        arrange(builder->shelf, &(Siblings){table, level->depth, level->rankings}, entries, n, &wants_others);
    bool has_others = kept < n && wants_others && kept <= LAYOUT_MAX_KEPT;
    uint32_t first = outline_add_children(builder->outline, parent, kept + has_others);
    if (has_others)
        outline_set(builder->outline, first + (uint32_t)kept, parent, type, NULL);
    else
        builder->outline->n_left_out += n - kept;

    /* Rows and their texts are read far sooner in the order in which they lie. */
    for (size_t i = 0; i < kept; i++)
        level->members[entries[i].item] = first + (uint32_t)i;
    for (size_t row = first_row; row <= last_row; row++) {
        uint32_t id = level->members[row];
        if (id == NO_MEMBER)
            continue;
        const Value *path = table_row(table, row);
        Member *member = outline_set(builder->outline, id, parent, type, &path[level->depth - 1]);
        member->is_open = is_open(builder, path, level->depth);
        if (member->is_open)
            g_array_append_val(level->open, id);
        else
            level->members[row] = NO_MEMBER;
    }
}

/* Lists the rows from `*row` on that have one parent, without repeats, and steps past them. */
static size_t take_siblings(const Level *level, size_t *row, SortEntry *entries)
{
    const Table *table = level->rows.result->tables->pdata[0];
    const GPtrArray *fields = level->rows.fields;
    const Value *first = table_row(table, *row);
    bool may_repeat = table->columns->len - level->rows.result->n_measures > level->depth;
    size_t n = 0;
    for (; *row < table->n_rows && path_compare(fields, first, table_row(table, *row), level->depth - 1) == 0;
         ++*row)
        if (!n || !may_repeat ||
            path_compare(fields, table_row(table, *row - 1), table_row(table, *row), level->depth) != 0)
            entries[n++] = (SortEntry){.item = (uint32_t)*row};
    return n;
}

static bool fill_level(Builder *builder, Level *level, Level *above, GError **error)
{
    if (!rank_level(builder, level, above->open, error))
        return false;
    level->rows =
        (Walker){find_rows(builder, level, above->open, error), builder->shelf->fields, level->depth, 0};
    if (!level->rows.result)
        return false;
    const Table *table = level->rows.result->tables->pdata[0];
    Budget *budget = builder->inquiry.asker->budget;
    if (!budget_charge(budget, table->n_rows * (2 * sizeof(SortEntry) + 2 * sizeof(Member))))
        return budget_check(budget, error);
    g_autofree SortEntry *entries = LARGE_NEW(SortEntry, table->n_rows);
    level->members = LARGE_NEW(uint32_t, table->n_rows);
    for (size_t row = 0; row < table->n_rows; row++)
        level->members[row] = NO_MEMBER;
    for (size_t row = 0; row < table->n_rows && budget_goes_on(budget);) {
        uint32_t parent = !above->depth                                      ? OUTLINE_ROOT
                          : walker_seek(&above->rows, table_row(table, row)) ? above->members[above->rows.row]
                                                                             : NO_MEMBER;
        size_t n = take_siblings(level, &row, entries);
        if (parent != NO_MEMBER)
            add_children(builder, level, parent, entries, n);
    }
    return budget_check(budget, error);
}

/* Whether a query's own order is the side's, so that its first rows are the first lines. */
static bool has_plain_order(const Layout *layout, Side side)
{
    const Shelf *shelf = &layout->sides[side], *across = &layout->sides[!side];
    if (shelf->deepest != 1 || shelf->keeps->len || layout_is_date(layout, shelf->fields->pdata[0]))
        return false;
    json_auto_t *unused = question_new(layout);
    return !shelf->sort.figure.measure ||
           (shelf->sort.figure.show == SHOW_VALUE &&
            reads_the_same(&shelf->sort, add_deciding_measures(layout, unused)) &&
            !add_date_fields(layout, across, 0, across->deepest, unused));
}

static bool fill_head(Builder *builder, const GArray *root, GError **error)
{
    const Shelf *shelf = builder->shelf;
    const Field *field = shelf->fields->pdata[0];
    const Measure *measure = shelf->sort.figure.measure;
    g_auto(Level) level = {.depth = 1, .rankings = g_ptr_array_new()};
    json_auto_t *ranked = question_new(builder->inquiry.layout);
    if (measure) {
        question_by(ranked, field);
        question_measure(ranked, measure);
        ask_for_head(ranked, shelf->descending, measure->name);
    }
    g_autoptr(Result) result =
        measure ? inquiry_ask(&builder->inquiry, ranked, error) : find_rows(builder, &level, root, error);
    if (!result)
        return false;
    const Table *table = result->tables->pdata[0];
    uint32_t first = outline_add_children(builder->outline, OUTLINE_ROOT, table->n_rows);
    for (uint32_t row = 0; row < table->n_rows; row++)
        outline_set(builder->outline, first + row, OUTLINE_ROOT, field->type, table_row(table, row));
    builder->outline->n_unlisted = (size_t)result->count - table->n_rows;
    return true;
}

Outline *members_outline(const Inquiry *inquiry, Side side, bool is_head, GError **error)
{
    if (inquiry->layout->sides[side].has_only)
        return only_outline(&inquiry->layout->sides[side], error);
    g_autoptr(Outline) outline = outline_new();
    g_autoptr(GString) key = g_string_new(NULL);
    Builder builder = {{inquiry->engine, inquiry->layout, inquiry->asker, {0}},
                       side,
                       &inquiry->layout->sides[side],
                       outline,
                       key,
                       is_head && has_plain_order(inquiry->layout, side)};
    g_auto(Level) above = {.open = g_array_new(FALSE, FALSE, sizeof(uint32_t))};
    g_array_append_vals(above.open, &(uint32_t){OUTLINE_ROOT}, 1);
    if (builder.is_head && !fill_head(&builder, above.open, error))
        return NULL;
    while (!builder.is_head && above.depth < builder.shelf->deepest && above.open->len) {
        Level level = {.depth = above.depth + 1, .open = g_array_new(FALSE, FALSE, sizeof(uint32_t))};
        bool filled = fill_level(&builder, &level, &above, error);
        level_clear(&above);
        above = level;
        if (!filled)
            return NULL;
    }
    outline_finish(outline, side);
    outline->remarks = builder.inquiry.remarks;
    return g_steal_pointer(&outline);
}
