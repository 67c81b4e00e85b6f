/* Passwords, hashed with Argon2id. Each hash or match takes 64 MB and about a tenth of a second. */
#pragma once

#include "base/error.h"

#define PASSWORD_MAX_BYTES 1024

/* For the caller to free. Fails with DAYBOOK_ERROR_USAGE if the password is too short or too long. */
char *password_hash(const char *password, GError **error);
/* A NULL hash matches nothing, and takes as long. */
bool password_matches(const char *hash, const char *password);
