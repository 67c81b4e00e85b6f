#include "model/names.h"
#include "model/sections.h"

void source_setting_free(SourceSetting *source)
{
    g_free(source->name);
    g_free(source->url);
    g_free(source);
}

static bool read_jobs(const Node *node, unsigned *jobs, GError **error)
{
    guint64 number = 0;
    if (node &&
        (!node->text || !g_ascii_string_to_unsigned(node->text, 10, 1, SOURCE_MOST_JOBS, &number, NULL)))
        return mistake(error, node->line, "\"jobs\" takes a number from 1 to %d", SOURCE_MOST_JOBS);
    *jobs = (unsigned)number;
    return true;
}

static bool read_source(const Node *node, void *data, GError **error)
{
    Model *model = data;
    if (!node_check_plain_name(node, error) || !node_check_unique(node, model->sources, error))
        return false;
    SourceSetting *source = g_new(SourceSetting, 1);
    *source = (SourceSetting){.name = g_strdup(node->key), .line = node->line};
    g_ptr_array_add(model->sources, source);
    if (node->kind != NODE_MAP) {
        source->url = g_strdup(node_text(node, error));
        return source->url != NULL;
    }
    if (!node_check_keys(node, WORDS("url", "jobs", "snapshot"), NULL, error) ||
        !node_require(node, "url", error) || !node_copy_text(node, "url", &source->url, error) ||
        !read_jobs(node_get(node, "jobs"), &source->jobs, error))
        return false;
    const Node *snapshot = node_get(node, "snapshot");
    int choice = snapshot ? node_choose(snapshot, WORDS("true", "false"), error) : 0;
    source->no_snapshot = choice == 1;
    return choice >= 0;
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
