/* How a bucket is reached: the model's settings, or else Amazon's usual variables. Nothing else is asked. */
#pragma once

#include "model/model.h"

typedef struct {
    char *server; /* for messages */
    char *url;    /* of the bucket, which ends in a slash */
    char *region, *access_key, *secret_key;
    char *session_token, *ca_file; /* or NULL */
} S3Access;

/* Fails with DAYBOOK_ERROR_USAGE if something is missing or malformed. `folder` is the model's. */
S3Access *s3_access_new(const HistorySetting *setting, const char *bucket, const char *folder,
                        GError **error);
void s3_access_free(S3Access *access);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(S3Access, s3_access_free)
