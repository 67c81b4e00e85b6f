/* Where a cube's rows come from: its feeds and lookups. */
#include "model/names.h"
#include "model/sections.h"

typedef struct {
    const Model *model;
    CubeModel *cube;
    GPtrArray *inputs; /* of borrowed names that loading fills: stored columns, and the keys of lookups */
    GHashTable *taken; /* the name of the lookup that supplies each of those that one does */
    Feed *feed;        /* the one being read */
    Lookup *lookup;
} FeedReader;

static void name_pair_clear(NamePair *pair)
{
    g_free(pair->from);
    g_free(pair->to);
}

static GArray *pairs_new(void)
{
    GArray *pairs = g_array_new(FALSE, FALSE, sizeof(NamePair));
    g_array_set_clear_func(pairs, (GDestroyNotify)name_pair_clear);
    return pairs;
}

static bool pairs_add(GArray *pairs, const char *from, const char *to)
{
    NamePair pair = {g_strdup(from), g_strdup(to)};
    g_array_append_val(pairs, pair);
    return true;
}

void feed_free(Feed *feed)
{
    g_free(feed->name);
    g_free(feed->files);
    g_free(feed->replica_table);
    source_query_clear(&feed->query);
    source_query_clear(&feed->ready);
    g_array_unref(feed->calendar.holidays);
    g_array_unref(feed->rename);
    g_array_unref(feed->set);
    g_free(feed->reshape);
    notation_clear(&feed->notation);
    g_free(feed);
}

void lookup_free(Lookup *lookup)
{
    g_free(lookup->name);
    g_free(lookup->files);
    source_query_clear(&lookup->query);
    g_ptr_array_unref(lookup->on);
    g_array_unref(lookup->take);
    notation_clear(&lookup->notation);
    g_free(lookup);
}

static bool has_name(GPtrArray *names, const char *name)
{
    return g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL);
}

/* Checks that loading fills this name, and that no lookup does so already. */
static bool check_input(const FeedReader *reader, const char *name, int line, GError **error)
{
    const Column *column = name_find(reader->cube->columns, name);
    if (column && column->sql)
        return mistake(error, line, "%s is a derived column, which only its `sql` supplies",
                       quoted(name).text);
    if (!has_name(reader->inputs, name)) {
        name_unknown(error, "column", name, (const char *const *)reader->inputs->pdata, reader->inputs->len);
        return mistake_at(error, line);
    }
    const char *lookup = g_hash_table_lookup(reader->taken, name);
    return !lookup ||
           mistake(error, line, "the lookup %s already supplies %s", quoted(lookup).text, quoted(name).text);
}

static bool read_on(const Node *node, void *data, GError **error)
{
    FeedReader *reader = data;
    const char *name = node_text(node, error);
    if (!name)
        return false;
    const Column *column = name_find(reader->cube->columns, name);
    if (column && column->sql) {
        mistake(error, node->line, "a lookup cannot join on the derived column %s", quoted(name).text);
        return error_hint(error, "lookups come first; compute it in the feed's `reshape`");
    }
    if (has_name(reader->lookup->on, name))
        return mistake(error, node->line, "\"on\" names %s twice", quoted(name).text);
    g_ptr_array_add(reader->lookup->on, g_strdup(name));
    if (!has_name(reader->inputs, name))
        g_ptr_array_add(reader->inputs, (char *)name);
    return reader->inputs->len - reader->cube->n_stored <= NODE_MAX_ENTRIES ||
           mistake(error, node->line, "the lookups have more than %d keys", NODE_MAX_ENTRIES);
}

static bool read_lookup(const Node *node, void *data, GError **error)
{
    FeedReader *reader = data;
    if (!node_check_plain_name(node, error) || !node_check_unique(node, reader->cube->lookups, error) ||
        !node_check_keys(node, WORDS("files", "on", "take", "source", "table", "sql", "split", NOTATION_KEYS),
                         error))
        return false;
    Lookup *lookup = reader->lookup = g_new(Lookup, 1);
    *lookup = (Lookup){.name = g_strdup(node->key),
                       .on = g_ptr_array_new_with_free_func(g_free),
                       .take = pairs_new(),
                       .line = node->line};
    g_ptr_array_add(reader->cube->lookups, lookup);
    return read_origin(reader->model, node, &lookup->query, &lookup->files, error) &&
           read_notation(reader->cube, node, &lookup->notation, error) && node_require(node, "on", error) &&
           node_each_item(node_get(node, "on"), read_on, reader, error) && node_require(node, "take", error);
}

static bool add_take(FeedReader *reader, const Node *node, const char *theirs, GError **error)
{
    const char *ours = node_text(node, error);
    if (!ours)
        return false;
    if (!check_input(reader, ours, node->line, error))
        return !has_name(reader->inputs, ours) && has_name(reader->inputs, theirs) &&
               error_hint(error, "`take` reads {theirs: ours}");
    for (guint i = 0; i < reader->cube->lookups->len; i++) {
        const Lookup *earlier = reader->cube->lookups->pdata[i];
        if (has_name(earlier->on, ours)) {
            mistake(error, node->line, "%s is taken here, but the lookup %s needs it before that",
                    quoted(ours).text, quoted(earlier->name).text);
            return error_hint(error,
                              "lookups are joined in order; take a key before the lookup that uses it");
        }
        if (earlier == reader->lookup)
            break;
    }
    g_hash_table_insert(reader->taken, (char *)ours, reader->lookup->name);
    return pairs_add(reader->lookup->take, theirs, ours);
}

static bool read_take_entry(const Node *node, void *reader, GError **error)
{
    return add_take(reader, node, node->key, error);
}

static bool read_take_item(const Node *node, void *reader, GError **error)
{
    if (node->kind == NODE_MAP)
        return node_each_entry(node, read_take_entry, reader, error);
    return add_take(reader, node, node->text, error);
}

/* Read once every lookup's keys are known, since one may take what only a later one joins on. */
static bool read_takes(const Node *node, void *data, GError **error)
{
    FeedReader *reader = data;
    reader->lookup = name_find(reader->cube->lookups, node->key);
    const Node *take = node_get(node, "take");
    if (!(take->kind == NODE_MAP ? read_take_item(take, reader, error)
                                 : node_each_item(take, read_take_item, reader, error)))
        return false;
    return reader->lookup->take->len || mistake(error, take->line, "\"take\" names no column");
}

static bool check_not_renamed_to(const Feed *feed, const char *ours, int line, GError **error)
{
    for (guint i = 0; i < feed->rename->len; i++) {
        const NamePair *pair = &g_array_index(feed->rename, NamePair, i);
        if (g_str_equal(pair->to, ours))
            return mistake(error, line, "%s already comes from the feed's column %s", quoted(ours).text,
                           quoted(pair->from).text);
    }
    return true;
}

static bool read_rename(const Node *node, void *data, GError **error)
{
    FeedReader *reader = data;
    Feed *feed = reader->feed;
    const char *ours = node_text(node, error);
    if (!ours || !check_not_renamed_to(feed, ours, node->line, error))
        return false;
    if (!feed->reshape && !check_input(reader, ours, node->line, error))
        return has_name(reader->inputs, node->key) && error_hint(error, "`rename` reads {theirs: ours}");
    return pairs_add(feed->rename, node->key, ours);
}

static bool read_set(const Node *node, void *data, GError **error)
{
    FeedReader *reader = data;
    Feed *feed = reader->feed;
    if (!check_input(reader, node->key, node->line, error) ||
        (!feed->reshape && !check_not_renamed_to(feed, node->key, node->line, error)))
        return false;
    if (!node->text)
        return mistake(error, node->line, "\"set\" takes one value for %s, or null", quoted(node->key).text);
    return pairs_add(feed->set, node->key, node->kind == NODE_NULL ? NULL : node->text);
}

static bool check_dated_by_replica(const FeedReader *reader, GError **error)
{
    const Feed *feed = reader->feed;
    const char *date = reader->cube->date->name;
    bool is_supplied = g_hash_table_contains(reader->taken, date);
    for (guint i = 0; i < feed->rename->len; i++)
        is_supplied |= g_str_equal(g_array_index(feed->rename, NamePair, i).to, date);
    for (guint i = 0; i < feed->set->len; i++)
        is_supplied |= g_str_equal(g_array_index(feed->set, NamePair, i).from, date);
    return !feed->replica || !is_supplied ||
           mistake(error, feed->line,
                   "%s is the date of the replica's snapshot, so no `rename`, `set` or lookup can supply it",
                   quoted(date).text);
}

static bool read_feed(const Node *node, void *data, GError **error)
{
    FeedReader *reader = data;
    if (!node_check_plain_name(node, error) || !node_check_unique(node, reader->cube->feeds, error) ||
        !node_check_keys(node,
                         WORDS("files", "rename", "set", "reshape", "source", "sql", "table", "split",
                               "ready", "days", "holidays", "from", "until", "replica", NOTATION_KEYS),
                         error))
        return false;
    Feed *feed = reader->feed = g_new(Feed, 1);
    *feed = (Feed){.name = g_strdup(node->key),
                   .calendar.holidays = g_array_new(false, false, sizeof(Date)),
                   .rename = pairs_new(),
                   .set = pairs_new(),
                   .line = node->line};
    g_ptr_array_add(reader->cube->feeds, feed);
    return (node_get(node, "replica")
                ? read_replica_origin(reader->model, reader->cube, node, feed, error)
                : read_origin(reader->model, node, &feed->query, &feed->files, error)) &&
           read_ready(reader->model, node, feed, error) && read_calendar(&feed->calendar, node, error) &&
           read_notation(reader->cube, node, &feed->notation, error) &&
           node_copy_text(node, "reshape", &feed->reshape, error) &&
           node_each_entry(node_get(node, "rename"), read_rename, reader, error) &&
           node_each_entry(node_get(node, "set"), read_set, reader, error) &&
           check_dated_by_replica(reader, error);
}

bool read_feeds(const Model *model, CubeModel *cube, const Node *node, GError **error)
{
    g_autoptr(GPtrArray) inputs = g_ptr_array_new();
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < cube->n_stored; i++)
        g_ptr_array_add(inputs, ((Column *)cube->columns->pdata[i])->name);
    FeedReader reader = {.model = model, .cube = cube, .inputs = inputs, .taken = taken};
    const Node *lookups = node_get(node, "lookups");
    return node_each_entry(lookups, read_lookup, &reader, error) &&
           node_each_entry(lookups, read_takes, &reader, error) &&
           node_each_entry(node_get(node, "feeds"), read_feed, &reader, error);
}
