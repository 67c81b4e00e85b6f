/* Signed requests on one bucket's objects, with retries. Any number of threads may use a client. */
#pragma once

#include "history/s3_access.h"

#include <stdatomic.h>

typedef struct S3Client S3Client;

/* A setting that cannot be used, such as a missing key, fails each request instead. */
S3Client *s3_client_new(const HistorySetting *setting, const char *bucket, const char *folder);
void s3_client_free(S3Client *client);
unsigned s3_client_retries(const S3Client *client);

typedef enum {
    S3_GET,  /* into the file, which may not grow past `bytes` */
    S3_PUT,  /* the first `bytes` of the file */
    S3_COPY, /* from `source` */
    S3_DELETE,
} S3Action;

typedef struct {
    S3Action action;
    const char *key, *source;
    int fd;
    int64_t bytes;
    const char *path;           /* of `fd`, for messages */
    const char *md5;            /* of what is put, in base 64 */
    const atomic_bool *abandon; /* or NULL */
} S3Request;

/* Fails with DAYBOOK_ERROR_DAMAGED if the object to be read is missing or too long, and with
 * DAYBOOK_ERROR_UNREACHABLE if no try got through. */
bool s3_client_send(S3Client *client, const S3Request *request, GError **error);
