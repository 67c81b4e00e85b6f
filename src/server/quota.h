/* How much of something each user holds, up to a limit. Any number of threads may use it. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct Quota Quota;

Quota *quota_new(size_t each, size_t in_all);
void quota_free(Quota *quota);

/* Takes nothing if that would pass a limit. */
bool quota_take(Quota *quota, const char *user, size_t amount);
void quota_give_back(Quota *quota, const char *user, size_t amount);
