/* The text of a database's URL: its variables and its secrets. */
#pragma once

#include "base/error.h"

/* Fills in each ${NAME} from the environment, quoted as its place in the URL needs, so that a password may
 * hold any character. Fails with DAYBOOK_ERROR_USAGE if one is not set. */
char *url_fill(const char *url, GError **error);

/* Every password in it, in each spelling that a message might repeat. */
char **url_secrets(const char *url);

/* The URL without its passwords and options. */
char *url_for_messages(const char *url);

/* The URL with `stand_in` in place of each password that is written out. For the caller to free. */
char *url_with_password_as(const char *url, const char *stand_in);
