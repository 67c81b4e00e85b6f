/* From a mysql:// URL to a connection, and the errors that one gives. */
#include "sources/drivers/mysql_db.h"

#include "base/address.h"

#include <errmsg.h>
#include <mysqld_error.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

/* Each asks for more than the one before. */
typedef enum {
    TLS_DISABLED,
    TLS_PREFERRED,
    TLS_REQUIRED,
    TLS_VERIFY_CA,
    TLS_VERIFY_IDENTITY,
    TLS_MODES
} TlsMode;

static const char *const TLS_NAMES[] = {"disabled", "preferred", "required", "verify_ca", "verify_identity"};
static const char *const OPTIONS[] = {"ssl-mode", "ssl-ca",   "ssl-cert", "ssl-key",
                                      "socket",   "compress", NULL};

enum {
    CONNECT_SECONDS = 10,
    QUIET_SECONDS = 30,
    PROBE_SECONDS = 10,
    PROBES = 3
};

typedef struct {
    GUri *uri;
    GHashTable *options;
    TlsMode tls;
    bool compress;
} Target;

static void target_clear(Target *target)
{
    g_clear_pointer(&target->uri, g_uri_unref);
    g_clear_pointer(&target->options, g_hash_table_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Target, target_clear)

static const char *option(const Target *target, const char *name)
{
    return g_hash_table_lookup(target->options, name);
}

/* A password with a bare / or ? spills into the rest of the URL, so no part of a bad one is quoted. */
static bool split_url(const Db *db, Target *target, GError **error)
{
    GUri *uri = g_uri_parse(db->database->url, G_URI_FLAGS_HAS_PASSWORD | G_URI_FLAGS_ENCODED_QUERY, NULL);
    const char *query = uri && g_uri_get_query(uri) ? g_uri_get_query(uri) : "";
    target->uri = uri;
    target->options = g_uri_parse_params(query, -1, "&", G_URI_PARAMS_NONE, NULL);
    if (uri && target->options && g_uri_get_host(uri) && !g_uri_get_fragment(uri) && !strchr(query, '@') &&
        !strchr(g_uri_get_path(uri), '@'))
        return true;
    db_fail(db, error, DAYBOOK_ERROR_USAGE,
            "the URL is not of the form mysql://USER:PASSWORD@HOST:PORT/DATABASE");
    return error_hint(error,
                      "options follow as ?NAME=VALUE&NAME=VALUE; within a part, write @ as %%40, / as %%2F, "
                      "? as %%3F, # as %%23 and %% as %%25");
}

static bool check_options(const Db *db, const Target *target, GError **error)
{
    g_autofree const char **names = (const char **)g_hash_table_get_keys_as_array(target->options, NULL);
    for (const char **name = names; *name; name++) {
        if (g_strv_contains(OPTIONS, *name))
            continue;
        g_autofree char *known = g_strjoinv(", ", (char **)OPTIONS);
        db_fail(db, error, DAYBOOK_ERROR_USAGE, "the URL has an unknown option, %s", *name);
        return error_hint(error, "the options are %s", known);
    }
    return true;
}

static bool read_compress(const Db *db, Target *target, bool is_stream, GError **error)
{
    const char *text = option(target, "compress");
    const char *host = g_uri_get_host(target->uri);
    Address address;
    bool is_local = option(target, "socket") || !*host || host_is_loopback(host) ||
                    (address_parse(host, &address) && address_is_loopback(address));
    target->compress =
        text ? g_str_equal(text, "true") : (is_stream || db->database->is_writable) && !is_local;
    return !text || target->compress || g_str_equal(text, "false") ||
           db_fail(db, error, DAYBOOK_ERROR_USAGE, "compress must be true or false");
}

static bool read_tls_mode(const Db *db, Target *target, GError **error)
{
    const char *name = option(target, "ssl-mode");
    bool has_ca = option(target, "ssl-ca");
    if (!name)
        name = has_ca ? "verify_ca" : option(target, "ssl-cert") ? "required" : "preferred";
    while (target->tls < TLS_MODES && g_ascii_strcasecmp(name, TLS_NAMES[target->tls]) != 0)
        target->tls++;
    if (target->tls == TLS_MODES)
        return db_fail(db, error, DAYBOOK_ERROR_USAGE,
                       "ssl-mode must be disabled, preferred, required, verify_ca or verify_identity");
    if (target->tls == TLS_VERIFY_CA && !has_ca) {
        db_fail(db, error, DAYBOOK_ERROR_USAGE, "ssl-mode=verify_ca needs ssl-ca");
        return error_hint(error,
                          "name the authority's certificate, or use verify_identity to trust the system's");
    }
    return true;
}

static void set_file(const Db *db, MYSQL *handle, enum mysql_option which, const char *path)
{
    if (!path)
        return;
    g_autofree char *full = g_canonicalize_filename(path, db->database->folder);
    mysql_options(handle, which, full);
}

static void set_tls(const Db *db, const Target *target, MYSQL *handle)
{
    mysql_options(handle, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &(my_bool){target->tls == TLS_VERIFY_IDENTITY});
    mysql_options(handle, MYSQL_OPT_SSL_ENFORCE, &(my_bool){target->tls != TLS_DISABLED});
    if (target->tls == TLS_DISABLED)
        return;
    set_file(db, handle, MYSQL_OPT_SSL_CA, option(target, "ssl-ca"));
    set_file(db, handle, MYSQL_OPT_SSL_CERT, option(target, "ssl-cert"));
    set_file(db, handle, MYSQL_OPT_SSL_KEY, option(target, "ssl-key"));
    /* For all its name, SSL_ENFORCE signs in without TLS if the server has none. A fingerprint forbids that,
     * and an empty one matches any certificate. */
    if (target->tls >= TLS_REQUIRED)
        mysql_options(handle, MARIADB_OPT_TLS_PEER_FP, "");
}

static void set_options(const Target *target, MYSQL *handle)
{
    /* Without it, "localhost" means a Unix socket, whatever the port. */
    unsigned protocol = option(target, "socket") ? MYSQL_PROTOCOL_SOCKET : MYSQL_PROTOCOL_TCP;
    mysql_options(handle, MYSQL_OPT_PROTOCOL, &protocol);
    mysql_options(handle, MYSQL_SET_CHARSET_NAME, "utf8mb4");
    mysql_options(handle, MYSQL_OPT_CONNECT_TIMEOUT, &(unsigned){CONNECT_SECONDS});
    mysql_options(handle, MYSQL_OPT_LOCAL_INFILE, &(unsigned){0});
    mysql_options(handle, MYSQL_OPT_RECONNECT, &(my_bool){0});
    mysql_options4(handle, MYSQL_OPT_CONNECT_ATTR_ADD, "program_name", "daybook");
    if (target->compress)
        mysql_options(handle, MYSQL_OPT_COMPRESS, NULL);
}

/* A query may rightly be silent for an hour, so a read timeout cannot tell that the server has gone. */
static void keep_alive(int socket)
{
    setsockopt(socket, SOL_SOCKET, SO_KEEPALIVE, &(int){1}, sizeof(int));
    setsockopt(socket, IPPROTO_TCP, TCP_KEEPIDLE, &(int){QUIET_SECONDS}, sizeof(int));
    setsockopt(socket, IPPROTO_TCP, TCP_KEEPINTVL, &(int){PROBE_SECONDS}, sizeof(int));
    setsockopt(socket, IPPROTO_TCP, TCP_KEEPCNT, &(int){PROBES}, sizeof(int));
    setsockopt(socket, IPPROTO_TCP, TCP_USER_TIMEOUT, &(int){(QUIET_SECONDS + PROBES * PROBE_SECONDS) * 1000},
               sizeof(int));
}

static bool sign_in(const Db *db, const Target *target, MYSQL *handle, GError **error)
{
    GUri *uri = target->uri;
    const char *path = g_uri_get_path(uri), *socket = option(target, "socket");
    g_autofree char *socket_path = socket ? g_canonicalize_filename(socket, db->database->folder) : NULL;
    const char *host = socket || !*g_uri_get_host(uri) ? "localhost" : g_uri_get_host(uri);
    if (mysql_real_connect(handle, host, g_uri_get_user(uri), g_uri_get_password(uri),
                           path[0] && path[1] ? path + 1 : NULL, (unsigned)MAX(g_uri_get_port(uri), 0),
                           socket_path, 0))
        return target->tls < TLS_REQUIRED || mysql_get_ssl_cipher(handle) ||
               db_fail(db, error, DAYBOOK_ERROR_FAILED, "TLS is required, but the server does not offer it");
    unsigned number = mysql_errno(handle);
    DaybookError code = number == CR_SSL_CONNECTION_ERROR
                            ? DAYBOOK_ERROR_FAILED
                            : mysql_db_error_code(number, "", DAYBOOK_ERROR_FAILED);
    return db_fail(db, error, code, "%s", mysql_error(handle));
}

MYSQL *mysql_db_dial(const Db *db, GError **error)
{
    return mysql_db_dial_stream(db, 0, error);
}

MYSQL *mysql_db_dial_stream(const Db *db, unsigned silent_seconds, GError **error)
{
    g_auto(Target) target = {0};
    if (!split_url(db, &target, error) || !check_options(db, &target, error) ||
        !read_compress(db, &target, silent_seconds > 0, error) || !read_tls_mode(db, &target, error))
        return NULL;
    g_autoptr(MYSQL) handle = mysql_init(NULL);
    set_options(&target, handle);
    if (silent_seconds)
        mysql_options(handle, MYSQL_OPT_READ_TIMEOUT, &silent_seconds);
    set_tls(db, &target, handle);
    if (!sign_in(db, &target, handle, error))
        return NULL;
    keep_alive(mysql_get_socket(handle));
    return g_steal_pointer(&handle);
}

DaybookError mysql_db_error_code(unsigned number, const char *state, DaybookError otherwise)
{
    enum {
        ER_MYSQL_IDLE_TOO_LONG = 4031
    };
    switch (number) {
    case CR_CONNECTION_ERROR:
    case CR_CONN_HOST_ERROR:
    case CR_UNKNOWN_HOST:
    case CR_SERVER_GONE_ERROR:
    case CR_SERVER_LOST:
    case CR_SERVER_LOST_EXTENDED:
    case CR_SSL_CONNECTION_ERROR:
    case ER_CON_COUNT_ERROR:
    case ER_TOO_MANY_USER_CONNECTIONS:
    case ER_USER_LIMIT_REACHED:
    case ER_SERVER_SHUTDOWN:
    case ER_CONNECTION_KILLED:
    case ER_NET_READ_ERROR ... ER_NET_WRITE_INTERRUPTED:
    case ER_MYSQL_IDLE_TOO_LONG:
        return DAYBOOK_ERROR_UNREACHABLE;
    case ER_DBACCESS_DENIED_ERROR:
    case ER_TABLEACCESS_DENIED_ERROR:
    case ER_COLUMNACCESS_DENIED_ERROR:
    case ER_SPECIFIC_ACCESS_DENIED_ERROR:
    case ER_LOCK_WAIT_TIMEOUT:
    case ER_QUERY_INTERRUPTED:
        return DAYBOOK_ERROR_FAILED;
    case WARN_DATA_TRUNCATED:
    case ER_NO_DEFAULT_FOR_FIELD:
    case ER_TRUNCATED_WRONG_VALUE_FOR_FIELD:
        return DAYBOOK_ERROR_QUERY;
    default:
        return g_regex_match_simple("^(2[123]|42)", state, 0, 0) ? DAYBOOK_ERROR_QUERY : otherwise;
    }
}

bool mysql_db_fail(const Db *db, MYSQL *handle, GError **error)
{
    DaybookError code =
        mysql_db_error_code(mysql_errno(handle), mysql_sqlstate(handle), DAYBOOK_ERROR_FAILED);
    return db_fail(db, error, code, "%s", mysql_error(handle));
}

bool mysql_db_run(const Db *db, const char *text, GError **error)
{
    MYSQL *handle = mysql_db_handle(db);
    if (mysql_query(handle, text))
        return mysql_db_fail(db, handle, error);
    mysql_free_result(mysql_use_result(handle));
    return true;
}

MYSQL_RES *mysql_db_ask(const Db *db, const char *text, GError **error)
{
    MYSQL *handle = mysql_db_handle(db);
    MYSQL_RES *result = mysql_query(handle, text) ? NULL : mysql_store_result(handle);
    if (!result)
        mysql_db_fail(db, handle, error);
    return result;
}
