/* What the end of one request to S3 means. */
#pragma once

#include "history/s3_access.h"

#include <curl/curl.h>

typedef struct {
    CURLcode code;
    long status;
    GString *reply; /* the start of any body that is no object */
} S3Outcome;

bool s3_outcome_is_success(const S3Outcome *outcome);
bool s3_outcome_is_missing(const S3Outcome *outcome);
/* Whether the same request may succeed in a moment. */
bool s3_outcome_may_pass(const S3Outcome *outcome);
/* "cannot VERB ADDRESS: " and the cause, which holds no secret. Returns false. */
bool s3_outcome_fail(const S3Outcome *outcome, const S3Access *access, const char *verb, const char *address,
                     GError **error);
