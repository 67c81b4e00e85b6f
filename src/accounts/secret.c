#include "accounts/secret.h"

#include <glib.h>
#include <sodium.h>
#include <string.h>

#define SECRET_BYTES 32

static Secret from_bytes(const unsigned char bytes[SECRET_BYTES])
{
    Secret secret;
    sodium_bin2hex(secret.text, sizeof secret.text, bytes, SECRET_BYTES);
    return secret;
}

void secret_start_sodium(void)
{
    if (sodium_init() < 0)
        g_error("libsodium cannot start");
}

Secret secret_new(void)
{
    unsigned char bytes[SECRET_BYTES];
    secret_start_sodium();
    randombytes_buf(bytes, sizeof bytes);
    return from_bytes(bytes);
}

Secret secret_hash(const char *token)
{
    unsigned char bytes[SECRET_BYTES];
    secret_start_sodium();
    crypto_generichash(bytes, sizeof bytes, (const unsigned char *)token, strlen(token), NULL, 0);
    return from_bytes(bytes);
}

bool secret_matches(const Secret *secret, const char *text)
{
    return text && strlen(text) == sizeof secret->text - 1 &&
           sodium_memcmp(secret->text, text, sizeof secret->text) == 0;
}
