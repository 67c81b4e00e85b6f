#include "model/names.h"
#include "model/sections.h"

void source_setting_free(SourceSetting *source)
{
    g_free(source->name);
    g_free(source->url);
    g_free(source);
}

static bool read_source(const Node *node, void *data, GError **error)
{
    Model *model = data;
    /* Such a key may be a URL or, inside {...}, what follows a comma in one, so it is not repeated. */
    if (node->kind == NODE_NULL) {
        mistake(error, node->line, "a source lacks its URL");
        return error_hint(error, "write `NAME: URL`, and quote a URL that holds a comma");
    }
    if (!node_check_plain_name(node, error) || !node_check_unique(node, model->sources, error))
        return false;
    SourceSetting *source = g_new(SourceSetting, 1);
    *source = (SourceSetting){.name = g_strdup(node->key), .line = node->line};
    g_ptr_array_add(model->sources, source);
    if (node->kind != NODE_MAP) {
        source->url = g_strdup(node_text(node, error));
        return source->url != NULL;
    }
    if (!node_check_secret_keys(node, WORDS("url", "jobs", "snapshot"), error) ||
        !node_require(node, "url", error) || !node_copy_text(node, "url", &source->url, error) ||
        !node_count(node, "jobs", SOURCE_MOST_JOBS, &source->jobs, error))
        return false;
    bool has_snapshot = true;
    bool is_read = node_flag(node, "snapshot", &has_snapshot, error);
    source->no_snapshot = !has_snapshot;
    return is_read;
}

bool read_sources(Model *model, const Node *root, GError **error)
{
    return node_each_entry(node_get(root, "sources"), read_source, model, error);
}

const SourceSetting *source_named(const Model *model, const Node *node, GError **error)
{
    const char *name = node_text(node, error);
    const SourceSetting *source = name ? name_find(model->sources, name) : NULL;
    if (source || !name)
        return source;
    /* A URL may hold a password, so it is not repeated. */
    if (strchr(name, ':')) {
        mistake(error, node->line, "\"%s\" takes a name, not a URL", node->key);
        error_hint(error, "give the URL a name under `sources:`");
    } else {
        name_unknown_among(error, "source", name, model->sources);
        mistake_at(error, node->line);
    }
    return NULL;
}

void source_query_clear(SourceQuery *query)
{
    g_free(query->table);
    g_free(query->sql);
    g_free(query->split);
}

static bool read_split(const Node *node, void *data, GError **error)
{
    GString *columns = data;
    const char *text = node_text(node, error);
    if (text)
        g_string_append_printf(columns, "%s%s", columns->len ? "," : "", text);
    return text != NULL;
}

/* MySQL and SQLite take such a text for a date that no row has, so the feed would wait for ever. */
static bool read_sql(const Node *node, const char *key, char **sql, GError **error)
{
    if (!node_copy_text(node, key, sql, error))
        return false;
    for (const char *const *text = WORDS("':date'", "':from'", "':to'", "'{date}'"); *sql && *text; text++) {
        if (!strstr(*sql, *text))
            continue;
        mistake(error, node_get(node, key)->line, "%s is a text, not a parameter", *text);
        return error_hint(error, "write :date, :from or :to without quotes, as in WHERE day = :date");
    }
    return true;
}

static bool read_query(const Model *model, const Node *node, SourceQuery *query, GError **error)
{
    query->source = source_named(model, node_get(node, "source"), error);
    if (!query->source || !node_copy_text(node, "table", &query->table, error) ||
        !read_sql(node, "sql", &query->sql, error))
        return false;
    if (!query->table == !query->sql)
        return mistake(error, node->line, "%s needs either \"table\" or \"sql\"", quoted(node->key).text);
    const Node *split = node_get(node, "split");
    g_autoptr(GString) columns = g_string_new(NULL);
    if (!node_each_item(split, read_split, columns, error))
        return false;
    query->split = columns->len ? g_strdup(columns->str) : NULL;
    return true;
}

bool read_origin(const Model *model, const Node *node, SourceQuery *query, char **files, GError **error)
{
    if (node_get(node, "source"))
        return node_get(node, "files") ? mistake(error, node->line, "%s has both \"files\" and \"source\"",
                                                 quoted(node->key).text)
                                       : read_query(model, node, query, error);
    for (const char *const *key = WORDS("table", "sql", "split"); *key; key++)
        if (node_get(node, *key))
            return mistake(error, node_get(node, *key)->line, "\"%s\" needs a \"source\"", *key);
    if (!node_require(node, "files", error))
        return error_hint(error, "give it `files`, or a `source` with `table` or `sql`");
    return node_copy_text(node, "files", files, error);
}

bool read_ready(const Model *model, const Node *node, Feed *feed, GError **error)
{
    const Node *ready = node_get(node, "ready");
    if (!ready)
        return true;
    bool is_map = ready->kind == NODE_MAP;
    if (is_map &&
        !(node_check_keys(ready, WORDS("source", "sql"), error) && node_require(ready, "sql", error)))
        return false;
    const Node *source = is_map ? node_get(ready, "source") : NULL;
    if (!source && !feed->query.source) {
        mistake(error, ready->line, "\"ready\" needs a source, since the feed has none");
        return error_hint(error, "write `ready: {source: NAME, sql: QUERY}`");
    }
    feed->ready.source = source ? source_named(model, source, error) : feed->query.source;
    return feed->ready.source &&
           read_sql(is_map ? ready : node, is_map ? "sql" : "ready", &feed->ready.sql, error);
}
