/* One request and its reply, over libmicrohttpd. */
#pragma once

#include "base/error.h"

#include <jansson.h>
#include <microhttpd.h>

typedef struct {
    struct MHD_Connection *connection;
    const char *method, *path;
    const GString *body;
} Request;

typedef struct {
    unsigned status;
    struct MHD_Response *response;
} Reply;

/* NULL if the request has none. */
const char *request_header(const Request *request, const char *name);

/* The bytes must outlive the server. */
Reply reply_static(unsigned status, const char *content_type, const void *bytes, size_t size);
/* These two take over their JSON. */
Reply reply_json(unsigned status, GString *json);
Reply reply_document(unsigned status, json_t *document);
/* {"error": {"message", "hint"}}, where the hint may be NULL. */
Reply reply_refusal(unsigned status, const char *message, const char *hint);
/* The same, with the status that the error's code calls for. */
Reply reply_error(const GError *error);
Reply reply_with_header(Reply reply, const char *name, const char *value);

/* Adds the headers that every reply has, queues it and lets go of it. */
enum MHD_Result reply_send(Reply reply, struct MHD_Connection *connection);
