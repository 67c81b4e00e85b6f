#include "accounts/directory_link.h"

#include "accounts/directory.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

void link_clear(Link *link)
{
    if (link->ldap)
        ldap_unbind_ext_s(link->ldap, NULL, NULL);
}

bool link_check(const Link *link, const char *step, int code)
{
    if (code == LDAP_SUCCESS)
        return true;
    bool is_down = code == LDAP_SERVER_DOWN || code == LDAP_CONNECT_ERROR || code == LDAP_TIMEOUT ||
                   code == LDAP_BUSY || code == LDAP_UNAVAILABLE;
    error_set(link->error, is_down ? DAYBOOK_ERROR_DIRECTORY : DAYBOOK_ERROR_FAILED, "%s: cannot %s: %s",
              link->directory->url, step, ldap_err2string(code));
    return error_hint(link->error,
                      "check `sign_in:` in daybook.yaml, and that `ca` vouches for this host's name");
}

static bool is_encrypted(const Directory *directory)
{
    return directory->starts_tls || g_str_has_prefix(directory->url, "ldaps:");
}

bool directory_check(const Directory *directory, GError **error)
{
    if (is_encrypted(directory) && access(directory->ca, R_OK) != 0)
        return error_from_errno(error, "read", directory->ca);
    const char *password = directory->bind ? g_getenv(directory->password_variable) : NULL;
    if (!directory->bind || (password && *password))
        return true;
    error_set(error, DAYBOOK_ERROR_MODEL, "%s is not set in the environment", directory->password_variable);
    return error_hint(error, "set it to the password of %s", directory->bind);
}

static int start_tls_context(const Link *link)
{
    const int demand = LDAP_OPT_X_TLS_HARD;
    const int for_client = 0;
    if (ldap_set_option(link->ldap, LDAP_OPT_X_TLS_REQUIRE_CERT, &demand) ||
        ldap_set_option(link->ldap, LDAP_OPT_X_TLS_CACERTFILE, link->directory->ca) ||
        ldap_set_option(link->ldap, LDAP_OPT_X_TLS_NEWCTX, &for_client))
        return LDAP_LOCAL_ERROR;
    return LDAP_SUCCESS;
}

static int start_layer(Sockbuf_IO_Desc *layer, void *link)
{
    layer->sbiod_pvt = link;
    return 0;
}

static int pass_control(Sockbuf_IO_Desc *layer, int option, void *value)
{
    return layer->sbiod_next ? LBER_SBIOD_CTRL_NEXT(layer, option, value) : 0;
}

static ber_slen_t pass_write(Sockbuf_IO_Desc *layer, void *bytes, ber_len_t size)
{
    return LBER_SBIOD_WRITE_NEXT(layer, bytes, size);
}

static ber_slen_t read_in_time(Sockbuf_IO_Desc *layer, void *bytes, ber_len_t size)
{
    const Link *link = layer->sbiod_pvt;
    struct pollfd socket = {.events = POLLIN};
    ber_sockbuf_ctrl(layer->sbiod_sb, LBER_SB_OPT_GET_FD, &socket.fd);
    if (TEMP_FAILURE_RETRY(poll(&socket, 1, (int)MIN(link->directory->timeout * 1000, INT_MAX))) > 0)
        return LBER_SBIOD_READ_NEXT(layer, bytes, size);
    errno = ETIMEDOUT;
    return -1;
}

/* libldap 2.5 spins for ever in a TLS handshake that gets no answer, so a layer below TLS times each read. */
static int on_connect(G_GNUC_UNUSED LDAP *ldap, Sockbuf *socket, G_GNUC_UNUSED LDAPURLDesc *url,
                      G_GNUC_UNUSED struct sockaddr *address, struct ldap_conncb *callbacks)
{
    static const Sockbuf_IO timer = {.sbi_setup = start_layer,
                                     .sbi_ctrl = pass_control,
                                     .sbi_read = read_in_time,
                                     .sbi_write = pass_write};
    return ber_sockbuf_add_io(socket, (Sockbuf_IO *)&timer, LBER_SBIOD_LEVEL_PROVIDER + 1, callbacks->lc_arg);
}

static void on_disconnect(G_GNUC_UNUSED LDAP *ldap, G_GNUC_UNUSED Sockbuf *socket,
                          G_GNUC_UNUSED struct ldap_conncb *callbacks)
{
}

bool link_open(Link *link)
{
    link->callbacks = (struct ldap_conncb){on_connect, on_disconnect, link};
    const Directory *directory = link->directory;
    if (!link_check(link, "connect", ldap_initialize(&link->ldap, directory->url)))
        return false;
    const int version = LDAP_VERSION3;
    const struct timeval timeout = {.tv_sec = directory->timeout};
    ldap_set_option(link->ldap, LDAP_OPT_PROTOCOL_VERSION, &version);
    ldap_set_option(link->ldap, LDAP_OPT_REFERRALS, LDAP_OPT_OFF);
    ldap_set_option(link->ldap, LDAP_OPT_RESTART, LDAP_OPT_ON);
    ldap_set_option(link->ldap, LDAP_OPT_NETWORK_TIMEOUT, &timeout);
    ldap_set_option(link->ldap, LDAP_OPT_TIMEOUT, &timeout);
    ldap_set_option(link->ldap, LDAP_OPT_CONNECT_CB, &link->callbacks);
    return (!is_encrypted(directory) || link_check(link, "read the CA file", start_tls_context(link))) &&
           (!directory->starts_tls ||
            link_check(link, "start TLS", ldap_start_tls_s(link->ldap, NULL, NULL)));
}

int link_bind(const Link *link, const char *dn, const char *password)
{
    /* To a directory an empty password is an anonymous bind, which succeeds. */
    if (!password || !*password)
        return LDAP_INVALID_CREDENTIALS;
    struct berval secret = {strlen(password), (char *)password};
    return ldap_sasl_bind_s(link->ldap, dn, LDAP_SASL_SIMPLE, &secret, NULL, NULL, NULL);
}
