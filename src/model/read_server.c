#include "base/address.h"
#include "model/role.h"
#include "model/sections.h"

#define MOST_AMOUNT 1e7

static bool read_path(const Model *model, const Node *server, const char *key, char **path, GError **error)
{
    g_autofree char *text = NULL;
    if (!node_copy_text(server, key, &text, error))
        return false;
    *path = text ? g_canonicalize_filename(text, model->folder) : NULL;
    return true;
}

static bool read_url(ServerSettings *settings, const Node *server, GError **error)
{
    if (!node_copy_text(server, "url", &settings->url, error))
        return false;
    g_autoptr(PublicUrl) url = settings->url ? public_url_parse(settings->url, error) : NULL;
    return url || !settings->url || mistake_at(error, node_get(server, "url")->line);
}

static bool read_proxy(const Node *node, void *proxies, GError **error)
{
    const char *text = node_text(node, error);
    if (!text)
        return false;
    g_strv_builder_add(proxies, text);
    return network_parse(text, &(Network){0}, error) || mistake_at(error, node->line);
}

static bool read_proxies(ServerSettings *settings, const Node *list, GError **error)
{
    g_autoptr(GStrvBuilder) proxies = g_strv_builder_new();
    if (!node_each_item(list, read_proxy, proxies, error))
        return false;
    settings->proxies = list ? g_strv_builder_end(proxies) : NULL;
    return true;
}

static bool read_metrics_role(Model *model, const Node *server, GError **error)
{
    char **role = &model->server.metrics_role;
    return node_copy_text(server, "metrics_role", role, error) &&
           (!*role || model_check_role(model, *role, error) ||
            mistake_at(error, node_get(server, "metrics_role")->line));
}

static bool read_amount(const Node *node, double *amount, GError **error)
{
    const char *text = node_text(node, error);
    if (!text)
        return !node;
    char *end;
    *amount = g_ascii_strtod(text, &end);
    return (!*end && *amount > 0 && *amount <= MOST_AMOUNT) ||
           mistake(error, node->line, "\"%s\" takes a number above 0, up to %.0f", node->key, MOST_AMOUNT);
}

bool read_server(Model *model, const Node *root, GError **error)
{
    const Node *node = node_get(root, "server");
    ServerSettings *settings = &model->server;
    return !node ||
           (node_check_keys(node,
                            WORDS("listen", "url", "certificate", "key", "proxies", "metrics_role",
                                  "query_seconds", "query_megabytes"),
                            error) &&
            node_copy_text(node, "listen", &settings->listen, error) && read_url(settings, node, error) &&
            read_path(model, node, "certificate", &settings->certificate, error) &&
            read_path(model, node, "key", &settings->key, error) &&
            read_proxies(settings, node_get(node, "proxies"), error) &&
            read_metrics_role(model, node, error) &&
            read_amount(node_get(node, "query_seconds"), &settings->query_seconds, error) &&
            read_amount(node_get(node, "query_megabytes"), &settings->query_megabytes, error));
}

void server_settings_clear(ServerSettings *settings)
{
    g_free(settings->listen);
    g_free(settings->url);
    g_free(settings->certificate);
    g_free(settings->key);
    g_strfreev(settings->proxies);
    g_free(settings->metrics_role);
}
