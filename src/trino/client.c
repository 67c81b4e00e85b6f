#include "trino/client.h"

#include "trino/connection.h"

#include <string.h>

#define LONGEST_MESSAGE 500

struct TrinoClient {
    TrinoConnection *connection;
    char *failure; /* Trino's name for the last statement's error, or NULL */
};

static const struct {
    const char *name;
    DaybookError code;
    const char *hint;
} known_failures[] = {
    {"QUERY_TEXT_TOO_LARGE", DAYBOOK_ERROR_LIMIT, "ask for fewer dates, or raise query.max-length in Trino"},
    {"QUERY_HAS_TOO_MANY_STAGES", DAYBOOK_ERROR_LIMIT,
     "ask for fewer measures or other dates, or raise query.max-stage-count in Trino"},
    {"EXCEEDED_LOCAL_MEMORY_LIMIT", DAYBOOK_ERROR_LIMIT, "narrow `where`, or group by fewer fields"},
    {"EXCEEDED_GLOBAL_MEMORY_LIMIT", DAYBOOK_ERROR_LIMIT, "narrow `where`, or group by fewer fields"},
    {"EXCEEDED_TIME_LIMIT", DAYBOOK_ERROR_LIMIT, "ask for fewer dates"},
    {"QUERY_QUEUE_FULL", DAYBOOK_ERROR_BUSY, "try again later"},
    {"CLUSTER_OUT_OF_MEMORY", DAYBOOK_ERROR_BUSY, "try again later"},
    {"SERVER_STARTING_UP", DAYBOOK_ERROR_UNREACHABLE, "try again later"},
    {"NOT_FOUND", DAYBOOK_ERROR_FAILED, "`catalog` under `trino:` must name a Hive catalog"},
    {"CATALOG_NOT_FOUND", DAYBOOK_ERROR_FAILED, "`catalog` under `trino:` must name a Hive catalog"},
    {"INVALID_SESSION_PROPERTY", DAYBOOK_ERROR_FAILED, "`catalog` under `trino:` must name a Hive catalog"},
};

TrinoClient *trino_client_new(const Model *model, Budget *budget, const atomic_bool *is_stopping,
                              GError **error)
{
    TrinoConnection *connection = trino_connection_new(model, budget, is_stopping, error);
    return connection ? g_memdup2(&(TrinoClient){.connection = connection}, sizeof(TrinoClient)) : NULL;
}

void trino_client_free(TrinoClient *client)
{
    trino_connection_free(client->connection);
    g_free(client->failure);
    g_free(client);
}

bool trino_fail_reply(GError **error)
{
    error_set(error, DAYBOOK_ERROR_FAILED, "Trino sent a reply that daybook cannot read");
    return error_hint(error, "check that `url` under `trino:` is the coordinator's");
}

static bool report_failure(TrinoClient *client, const json_t *failure, GError **error)
{
    const char *name = json_string_value(json_object_get(failure, "errorName"));
    const char *message = json_string_value(json_object_get(failure, "message"));
    client->failure = g_strdup(name);
    g_autofree char *start =
        message ? g_utf8_substring(message, 0, MIN(g_utf8_strlen(message, -1), LONGEST_MESSAGE)) : NULL;
    g_autofree char *text = g_strdup_printf("Trino failed with %s: %s", name ? name : "an error",
                                            start ? start : "it gave no reason");
    for (char *at = text; *at; at++)
        if (g_ascii_iscntrl(*at))
            *at = ' ';
    for (size_t i = 0; i < G_N_ELEMENTS(known_failures); i++) {
        if (trino_client_met(client, known_failures[i].name)) {
            error_set(error, known_failures[i].code, "%s", text);
            return error_hint(error, "%s", known_failures[i].hint);
        }
    }
    return error_set(error, DAYBOOK_ERROR_FAILED, "%s", text);
}

/* Replaces `next` with the following page's address, or NULL, as soon as that is known. */
static bool read_page(TrinoClient *client, const GString *body, char **next, TrinoRowReader *read, void *data,
                      GError **error)
{
    json_auto_t *page = json_loadb(body->str, body->len, 0, NULL);
    if (!json_is_string(json_object_get(page, "id")))
        return trino_fail_reply(error);
    g_free(*next);
    *next = g_strdup(json_string_value(json_object_get(page, "nextUri")));

    const json_t *failure = json_object_get(page, "error"), *rows = json_object_get(page, "data");
    if (json_is_object(failure))
        return report_failure(client, failure, error);
    if (!read || !rows || json_is_null(rows))
        return true;
    return json_is_array(rows) ? read(rows, data, error) : trino_fail_reply(error);
}

bool trino_client_run(TrinoClient *client, const char *sql, TrinoRowReader *read, void *data, GError **error)
{
    g_clear_pointer(&client->failure, g_free);
    g_autofree char *next = NULL;
    const GString *body = trino_connection_post(client->connection, sql, error);
    while (body && read_page(client, body, &next, read, data, error)) {
        if (!next)
            return true;
        body = trino_connection_get(client->connection, next, error);
    }
    if (next)
        trino_connection_delete(client->connection, next);
    return false;
}

bool trino_client_met(const TrinoClient *client, const char *name)
{
    return g_strcmp0(client->failure, name) == 0;
}
