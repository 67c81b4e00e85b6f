#include "model/names.h"
#include "model/sections.h"

#define ALERT_AFTER_SECONDS 300

static void table_setting_free(TableSetting *table)
{
    g_free(table->pattern);
    g_free(table->as);
    g_strfreev(table->skip);
    g_strfreev(table->key);
    g_free(table);
}

void replica_setting_free(ReplicaSetting *replica)
{
    g_free(replica->name);
    g_free(replica->queue);
    g_ptr_array_unref(replica->tables);
    schedule_clear(&replica->reconcile);
    g_free(replica);
}

static bool add_name(const Node *node, void *names, GError **error)
{
    const char *name = node_text(node, error);
    if (name)
        g_strv_builder_add(names, name);
    return name != NULL;
}

static bool read_names(const Node *list, char ***names, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    bool is_read = node_each_item(list, add_name, builder, error);
    *names = g_strv_builder_end(builder);
    return is_read;
}

static TableSetting *add_table(ReplicaSetting *replica, const char *pattern, int line)
{
    TableSetting *table = g_new(TableSetting, 1);
    *table = (TableSetting){.pattern = g_strdup(pattern), .stream = 1, .line = line};
    g_ptr_array_add(replica->tables, table);
    return table;
}

static bool read_table_entry(const Node *node, void *replica, GError **error)
{
    TableSetting *table = add_table(replica, node->key, node->line);
    if (node->kind == NODE_NULL)
        return read_names(NULL, &table->skip, error);
    const Node *key = node->kind == NODE_MAP ? node_get(node, "key") : NULL;
    if (!node_check_keys(node, WORDS("stream", "as", "skip", "key"), error) ||
        !node_count(node, "stream", REPLICA_MOST_STREAMS, &table->stream, error) ||
        !node_copy_text(node, "as", &table->as, error) ||
        !read_names(node_get(node, "skip"), &table->skip, error) ||
        (key && !read_names(key, &table->key, error)))
        return false;
    if (!table->as || !strchr(table->pattern, '*') || strchr(table->as, '*'))
        return true;
    mistake(error, node->line, "%s may match several tables, so \"as\" needs a * too",
            quoted(table->pattern).text);
    return error_hint(error, "it stands for the table's own name, as in staging.*");
}

static bool read_table_item(const Node *node, void *replica, GError **error)
{
    const char *pattern = node_text(node, error);
    return pattern && read_names(NULL, &add_table(replica, pattern, node->line)->skip, error);
}

static bool read_tables(ReplicaSetting *replica, const Node *node, GError **error)
{
    const Node *tables = node_require(node, "tables", error);
    if (!tables || !(tables->kind == NODE_MAP ? node_each_entry(tables, read_table_entry, replica, error)
                                              : node_each_item(tables, read_table_item, replica, error)))
        return false;
    return replica->tables->len || mistake(error, tables->line, "\"tables\" names no table");
}

static bool read_ends(const Model *model, ReplicaSetting *replica, const Node *node, GError **error)
{
    replica->from = source_named(model, node_require(node, "from", error), error);
    const Node *to = replica->from ? node_require(node, "to", error) : NULL;
    if (to && g_strcmp0(to->text, "mart") == 0)
        return !name_find(model->sources, "mart") ||
               mistake(error, to->line,
                       "\"mart\" means daybook's own, so give the source of that name another");
    replica->to = source_named(model, to, error);
    return replica->to != NULL;
}

static bool read_capture(ReplicaSetting *replica, const Node *node, GError **error)
{
    const Node *capture = node_get(node, "capture");
    int choice = capture ? node_choose(capture, WORDS("log", "queue"), error) : 0;
    if (choice < 0 || !node_copy_text(node, "queue", &replica->queue, error))
        return false;
    if (capture)
        replica->capture = choice == 0 ? CAPTURE_LOG : CAPTURE_QUEUE;
    if (replica->queue && replica->capture == CAPTURE_LOG)
        return mistake(error, node->line, "\"queue\" does not go with `capture: log`");
    if (replica->queue)
        replica->capture = CAPTURE_QUEUE;
    return true;
}

static bool read_replica(const Node *node, void *data, GError **error)
{
    Model *model = data;
    if (!node_check_plain_name(node, error) || !node_check_unique(node, model->replicas, error) ||
        !node_check_keys(node,
                         WORDS("from", "to", "tables", "capture", "queue", "serve", "timezone", "reconcile",
                               "alert_after"),
                         error))
        return false;
    ReplicaSetting *replica = g_new(ReplicaSetting, 1);
    *replica = (ReplicaSetting){.name = g_strdup(node->key),
                                .tables = g_ptr_array_new_with_free_func((GDestroyNotify)table_setting_free),
                                .is_served = true,
                                .alert_after = ALERT_AFTER_SECONDS,
                                .line = node->line};
    g_ptr_array_add(model->replicas, replica);
    return read_schedule(&replica->reconcile, node, "reconcile", model->zone, error) &&
           read_ends(model, replica, node, error) && read_capture(replica, node, error) &&
           node_flag(node, "serve", &replica->is_served, error) &&
           node_duration(node, "alert_after", &replica->alert_after, error) &&
           read_tables(replica, node, error);
}

bool read_replicas(Model *model, const Node *root, GError **error)
{
    return node_each_entry(node_get(root, "replicas"), read_replica, model, error);
}
