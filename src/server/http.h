/* One request and its reply, over libmicrohttpd. */
#pragma once

#include "base/error.h"

#include <jansson.h>
#include <microhttpd.h>

/* For the log and the metrics: the client left before its reply. */
#define STATUS_CLIENT_GONE 499
/* The most that is read of a body that holds no query. */
#define REQUEST_SHORT_BODY (1 << 20)

typedef struct {
    struct MHD_Connection *connection;
    const char *method, *version;
    const char *path;    /* decoded, without the prefix or the query string */
    const char *prefix;  /* "" or "/daybook": what every link, redirect and cookie path starts with */
    const char *client;  /* its address; behind the stated proxy, the one that the proxy names */
    bool is_secure;      /* it came by https, directly or through the stated proxy */
    bool is_private;     /* secure, or plain on loopback. The server takes no credentials otherwise */
    const GString *body; /* NULL while the gate decides: a stranger's body is not read */
} Request;

typedef struct {
    unsigned status;
    struct MHD_Response *response;
    size_t size;   /* of the body, for the log */
    GError *cause; /* of a failure that the body does not explain, or NULL */
} Reply;

/* NULL if the request has none. */
const char *request_header(const Request *request, const char *name);
const char *request_cookie(const Request *request, const char *name);
/* A parameter of the query string. */
const char *request_parameter(const Request *request, const char *name);
/* Whether its method is GET or HEAD. */
bool request_only_reads(const Request *request);
/* What follows `Authorization: Bearer`, or NULL. */
const char *request_bearer(const Request *request);
/* Reads the body as json_unpack does, where `shape` shows a person what it should be. The result owns what
 * the arguments then point to. No error repeats any of the body, which may hold a password. */
json_t *request_read_body(const Request *request, const char *shape, GError **error, const char *format, ...);

int client_socket(struct MHD_Connection *connection);
/* Never blocks. */
bool client_has_gone(struct MHD_Connection *connection);

/* {"message", "hint"}, where the hint may be NULL. The caller owns the result. */
json_t *complaint_to_json(const char *message, const char *hint);

/* The bytes must outlive the server. */
Reply reply_static(unsigned status, const char *content_type, const void *bytes, size_t size);
Reply reply_done(void);
/* A 303, to `prefix` followed by `path`. */
Reply reply_see_other(const char *prefix, const char *path);
/* These four take over their last argument. */
Reply reply_text(unsigned status, const char *content_type, GString *text);
/* A 200, in gzip if it is large and has a network to cross. */
Reply reply_compressible(const Request *request, const char *content_type, GString *text);
Reply reply_json(unsigned status, GString *json);
Reply reply_document(unsigned status, json_t *document);
/* {"error": COMPLAINT} */
Reply reply_refusal(unsigned status, const char *message, const char *hint);
/* The same, with the status that the error's code calls for. The message of a failure may name files or
 * hidden fields, so it is only kept as the `cause`. */
Reply reply_error(const GError *error);
/* For an administrator: the reply, with its cause in the body. */
Reply reply_with_cause(Reply reply);
Reply reply_with_header(Reply reply, const char *name, const char *value);

/* Adds the headers that every reply has, queues it and lets go of it. */
enum MHD_Result reply_send(Reply reply, const Request *request);
/* Lets go of a reply that is not sent. */
void reply_clear(Reply *reply);
