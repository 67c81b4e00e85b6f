/* `server:` in daybook.yaml. What is not stated is NULL or 0. */
#pragma once

#include <glib.h>

typedef struct {
    /* These hold from the start of a server, and its flags override them. */
    char *listen, *url;
    char *certificate, *key; /* absolute paths */
    GStrv proxies;

    char *metrics_role; /* whose users may read /metrics, beside the administrators */
    double query_seconds, query_megabytes;
} ServerSettings;

void server_settings_clear(ServerSettings *settings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ServerSettings, server_settings_clear)
