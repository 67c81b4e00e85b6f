#include "accounts/password.h"

#include "accounts/secret.h"

#include <sodium.h>
#include <string.h>

#define SHORTEST_PASSWORD 8

static bool make_hash(char hash[crypto_pwhash_STRBYTES], const char *password)
{
    secret_start_sodium();
    return crypto_pwhash_str_alg(hash, password, strlen(password), crypto_pwhash_OPSLIMIT_INTERACTIVE,
                                 crypto_pwhash_MEMLIMIT_INTERACTIVE, crypto_pwhash_ALG_ARGON2ID13) == 0;
}

/* Keyboards differ in whether they send an accented letter as one character or two. */
static char *normal_form(const char *password)
{
    return g_utf8_validate(password, -1, NULL) ? g_utf8_normalize(password, -1, G_NORMALIZE_NFC) : NULL;
}

char *password_hash(const char *password, GError **error)
{
    g_autofree char *normal = strlen(password) <= PASSWORD_MAX_BYTES ? normal_form(password) : NULL;
    if (!normal || g_utf8_strlen(normal, -1) < SHORTEST_PASSWORD || strpbrk(normal, "\r\n")) {
        error_set(error, DAYBOOK_ERROR_USAGE,
                  "a password is one line of text, of at least %d characters and at most %d bytes",
                  SHORTEST_PASSWORD, PASSWORD_MAX_BYTES);
        return NULL;
    }
    char hash[crypto_pwhash_STRBYTES];
    if (make_hash(hash, normal))
        return g_strdup(hash);
    error_from_errno(error, "hash", "the password");
    return NULL;
}

bool password_matches(const char *hash, const char *password)
{
    g_autofree char *normal = strlen(password) <= PASSWORD_MAX_BYTES ? normal_form(password) : NULL;
    if (!normal)
        return false;
    secret_start_sodium();
    if (hash)
        return crypto_pwhash_str_verify(hash, normal, strlen(normal)) == 0;
    char unused[crypto_pwhash_STRBYTES];
    make_hash(unused, normal);
    return false;
}
