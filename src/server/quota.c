#include "server/quota.h"

struct Quota {
    size_t each, in_all;
    GMutex lock;      /* guards the next two */
    GHashTable *held; /* amounts by user */
    size_t total;
};

Quota *quota_new(size_t each, size_t in_all)
{
    Quota *quota = g_new(Quota, 1);
    *quota = (Quota){each, in_all, .held = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    g_mutex_init(&quota->lock);
    return quota;
}

void quota_free(Quota *quota)
{
    g_hash_table_unref(quota->held);
    g_mutex_clear(&quota->lock);
    g_free(quota);
}

static size_t *held_by(Quota *quota, const char *user)
{
    if (!g_hash_table_contains(quota->held, user))
        g_hash_table_insert(quota->held, g_strdup(user), g_new0(size_t, 1));
    return g_hash_table_lookup(quota->held, user);
}

bool quota_take(Quota *quota, const char *user, size_t amount)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&quota->lock);
    size_t *held = held_by(quota, user);
    if (*held + amount > quota->each || quota->total + amount > quota->in_all)
        return false;
    *held += amount;
    quota->total += amount;
    return true;
}

void quota_give_back(Quota *quota, const char *user, size_t amount)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&quota->lock);
    *held_by(quota, user) -= amount;
    quota->total -= amount;
}
