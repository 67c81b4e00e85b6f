/* Each count is a leaky bucket. Keys are hashed into slots under a secret, so nobody can choose whose slot
 * they share, and no flood of names can push a count out. */
#include "accounts/throttle.h"

#include "accounts/secret.h"
#include "base/text.h"

#include <arpa/inet.h>
#include <sodium.h>
#include <string.h>

#define SLOTS 32768
#define SECOND ((int64_t)G_USEC_PER_SEC)

enum {
    BY_BOTH,
    BY_NAME,
    BY_ADDRESS
};

static const struct {
    int64_t failures, forgiven_after;
} LIMITS[THROTTLE_COUNTS] = {
    [BY_BOTH] = {5, 60 * SECOND},
    [BY_NAME] = {20, 60 * SECOND},
    [BY_ADDRESS] = {100, 6 * SECOND},
};

typedef struct {
    int64_t empty_at;
    int32_t under_way;
    bool has_refused;
} Bucket;

struct Throttle {
    int64_t (*clock)(void);
    unsigned char key[crypto_shorthash_KEYBYTES];
    GMutex lock;
    GCond ended;
    Bucket buckets[THROTTLE_COUNTS][SLOTS];
};

Throttle *throttle_new(int64_t (*clock)(void))
{
    Throttle *throttle = g_new0(Throttle, 1);
    throttle->clock = clock;
    secret_start_sodium();
    crypto_shorthash_keygen(throttle->key);
    g_mutex_init(&throttle->lock);
    g_cond_init(&throttle->ended);
    return throttle;
}

void throttle_free(Throttle *throttle)
{
    g_mutex_clear(&throttle->lock);
    g_cond_clear(&throttle->ended);
    g_free(throttle);
}

static uint32_t slot_of(const Throttle *throttle, const char *key)
{
    uint64_t hash;
    crypto_shorthash((unsigned char *)&hash, (const unsigned char *)key, strlen(key), throttle->key);
    return hash % SLOTS;
}

/* One IPv6 client commands a whole /64. */
static char *network_of(const char *client)
{
    struct in6_addr address;
    if (inet_pton(AF_INET6, client, &address) != 1 || IN6_IS_ADDR_V4MAPPED(&address))
        return g_strdup(client);
    return g_base64_encode(address.s6_addr, sizeof address / 2);
}

/* Returns whether the attempt is decided: refused, or free to go ahead. */
static bool decide(Throttle *throttle, Attempt *attempt)
{
    int64_t now = throttle->clock();
    bool has_room = true;
    for (int i = 0; i < THROTTLE_COUNTS; i++) {
        Bucket *bucket = &throttle->buckets[i][attempt->slots[i]];
        int64_t excess = MAX(bucket->empty_at - now, 0) - (LIMITS[i].failures - 1) * LIMITS[i].forgiven_after;
        if (excess > 0) {
            attempt->retry_after = MAX(attempt->retry_after, (unsigned)((excess + SECOND - 1) / SECOND));
            attempt->is_news |= !bucket->has_refused;
            bucket->has_refused = true;
        }
        has_room &= excess + bucket->under_way * LIMITS[i].forgiven_after <= 0;
    }
    return has_room || attempt->retry_after;
}

Attempt throttle_begin(Throttle *throttle, const char *name, const char *client)
{
    g_autofree char *folded = text_fold(name);
    g_autofree char *network = network_of(client);
    g_autofree char *both = g_strconcat(network, " ", folded, NULL);
    Attempt attempt = {.slots = {[BY_BOTH] = slot_of(throttle, both),
                                 [BY_NAME] = slot_of(throttle, folded),
                                 [BY_ADDRESS] = slot_of(throttle, network)}};
    g_mutex_lock(&throttle->lock);
    while (!decide(throttle, &attempt))
        g_cond_wait(&throttle->ended, &throttle->lock);
    for (int i = 0; i < THROTTLE_COUNTS && !attempt.retry_after; i++)
        throttle->buckets[i][attempt.slots[i]].under_way++;
    g_mutex_unlock(&throttle->lock);
    return attempt;
}

void throttle_end(Throttle *throttle, const Attempt *attempt, AttemptOutcome outcome)
{
    g_mutex_lock(&throttle->lock);
    int64_t now = throttle->clock();
    for (int i = 0; i < THROTTLE_COUNTS; i++) {
        Bucket *bucket = &throttle->buckets[i][attempt->slots[i]];
        bucket->under_way--;
        if (outcome == ATTEMPT_WRONG) {
            bucket->empty_at = MAX(bucket->empty_at, now) + LIMITS[i].forgiven_after;
            bucket->has_refused = false;
        } else if (outcome == ATTEMPT_RIGHT && i == BY_BOTH) {
            bucket->empty_at = 0;
        }
    }
    g_cond_broadcast(&throttle->ended);
    g_mutex_unlock(&throttle->lock);
}
