/* A feed with `replica:`. */
#include "model/names.h"
#include "model/sections.h"

static const ReplicaSetting *read_replica_name(const Model *model, const Node *node, GError **error)
{
    const char *name = node_text(node, error);
    if (!name)
        return NULL;
    const ReplicaSetting *replica = name_find(model->replicas, name);
    if (!replica) {
        name_unknown_among(error, "replica", name, model->replicas);
        mistake_at(error, node->line);
    } else if (replica->to) {
        mistake(error, node->line, "the replica %s goes to %s, and only one with `to: mart` keeps snapshots",
                quoted(name).text, quoted(replica->to->name).text);
        error_hint(error, "add a second replica with `to: mart`");
        return NULL;
    }
    return replica;
}

bool read_replica_origin(const Model *model, const CubeModel *cube, const Node *node, Feed *feed,
                         GError **error)
{
    for (const char *const *key = WORDS("files", "source", "sql", "split"); *key; key++)
        if (node_get(node, *key))
            return mistake(error, node_get(node, *key)->line, "\"%s\" does not go with \"replica\"", *key);
    if (cube->kind == CUBE_EVENTS) {
        mistake(error, node->line, "a replica gives the whole table each day, which events would add up");
        return error_hint(error, "use `kind: snapshots`, or read the events with `source` and `table`");
    }
    feed->replica = read_replica_name(model, node_get(node, "replica"), error);
    if (!feed->replica || !node_require(node, "table", error) ||
        !node_copy_text(node, "table", &feed->replica_table, error))
        return false;
    if (replica_setting_may_have(feed->replica, feed->replica_table))
        return true;
    mistake(error, node_get(node, "table")->line, "the replica %s has no table %s",
            quoted(feed->replica->name).text, quoted(feed->replica_table).text);
    return error_hint(error, "name it as the source does, and list it in the replica's `tables`");
}
