#include "server/tls.h"

#include <gnutls/x509.h>
#include <string.h>

typedef struct {
    gnutls_certificate_credentials_t credentials;
    gnutls_x509_crt_t certificate;
} Pair;

struct Tls {
    char *certificate_path, *key_path;
    char *digest; /* of the files as last tried */
    GMutex lock;  /* guards the pairs */
    /* Of Pair, the current one last. Connections borrow them, and renewals are rare, so none is dropped. */
    GPtrArray *pairs;
};

static void pair_free(Pair *pair)
{
    g_clear_pointer(&pair->credentials, gnutls_certificate_free_credentials);
    g_clear_pointer(&pair->certificate, gnutls_x509_crt_deinit);
    g_free(pair);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pair, pair_free)

static gnutls_datum_t datum_of(char *text)
{
    return (gnutls_datum_t){(unsigned char *)text, (unsigned)strlen(text)};
}

static Pair *pair_parse(const Tls *tls, gnutls_datum_t chain, gnutls_datum_t key, GError **error)
{
    g_autoptr(Pair) pair = g_new0(Pair, 1);
    if (gnutls_x509_crt_init(&pair->certificate) < 0 ||
        gnutls_x509_crt_import(pair->certificate, &chain, GNUTLS_X509_FMT_PEM) < 0) {
        error_set(error, DAYBOOK_ERROR_USAGE, "%s holds no certificate", tls->certificate_path);
        error_hint(error, "give a PEM file with the server's certificate, and then its chain");
        return NULL;
    }
    int status = gnutls_certificate_allocate_credentials(&pair->credentials);
    if (status >= 0)
        status = gnutls_certificate_set_x509_key_mem(pair->credentials, &chain, &key, GNUTLS_X509_FMT_PEM);
    if (status >= 0)
        return g_steal_pointer(&pair);
    if (status == GNUTLS_E_CERTIFICATE_KEY_MISMATCH)
        error_set(error, DAYBOOK_ERROR_USAGE, "%s is not the key of the certificate in %s", tls->key_path,
                  tls->certificate_path);
    else
        error_set(error, DAYBOOK_ERROR_USAGE, "cannot use the key in %s with %s: %s", tls->key_path,
                  tls->certificate_path, gnutls_strerror(status));
    error_hint(error, "give the key that the certificate was made for, as PEM with no passphrase");
    return NULL;
}

bool tls_follow(Tls *tls, GError **error)
{
    g_autofree char *chain = NULL;
    g_autofree char *key = NULL;
    g_autoptr(GError) unread = NULL;
    bool is_read = g_file_get_contents(tls->certificate_path, &chain, NULL, &unread) &&
                   g_file_get_contents(tls->key_path, &key, NULL, &unread);
    g_autofree char *both = is_read ? g_strconcat(chain, key, NULL) : g_strdup(unread->message);
    g_autofree char *before = tls->digest;
    tls->digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, both, -1);
    if (g_strcmp0(before, tls->digest) == 0)
        return true;
    if (!is_read)
        return error_set(error, DAYBOOK_ERROR_USAGE, "cannot start TLS: %s", unread->message);

    Pair *pair = pair_parse(tls, datum_of(chain), datum_of(key), error);
    if (!pair)
        return false;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&tls->lock);
    g_ptr_array_add(tls->pairs, pair);
    return true;
}

Tls *tls_open(const char *certificate, const char *key, GError **error)
{
    Tls *tls = g_new0(Tls, 1);
    tls->certificate_path = g_strdup(certificate);
    tls->key_path = g_strdup(key);
    tls->pairs = g_ptr_array_new_with_free_func((GDestroyNotify)pair_free);
    g_mutex_init(&tls->lock);
    if (tls_follow(tls, error))
        return tls;
    tls_close(tls);
    return NULL;
}

void tls_close(Tls *tls)
{
    g_ptr_array_unref(tls->pairs);
    g_mutex_clear(&tls->lock);
    g_free(tls->certificate_path);
    g_free(tls->key_path);
    g_free(tls->digest);
    g_free(tls);
}

static const Pair *current_pair(const Tls *tls)
{
    return tls->pairs->pdata[tls->pairs->len - 1];
}

void tls_equip(Tls *tls, gnutls_session_t session)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&tls->lock);
    gnutls_credentials_set(session, GNUTLS_CRD_CERTIFICATE, current_pair(tls)->credentials);
}

bool tls_names(Tls *tls, const char *host)
{
    g_autofree char *bare = g_strstrip(g_strdelimit(g_strdup(host), "[]", ' '));
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&tls->lock);
    return gnutls_x509_crt_check_hostname(current_pair(tls)->certificate, bare) != 0;
}

char *tls_first_name(Tls *tls)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&tls->lock);
    for (unsigned i = 0;; i++) {
        char name[256];
        size_t size = sizeof name;
        int kind = gnutls_x509_crt_get_subject_alt_name(current_pair(tls)->certificate, i, name, &size, NULL);
        if (kind < 0)
            return NULL;
        if (kind == GNUTLS_SAN_DNSNAME && name[0] != '*')
            return g_strndup(name, size);
    }
}

int64_t tls_expiry(Tls *tls)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&tls->lock);
    return gnutls_x509_crt_get_expiration_time(current_pair(tls)->certificate);
}
