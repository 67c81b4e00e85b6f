#include "cli/version.h"

#include "base/duck.h"
#include "cli/command.h"
#include "cube/cube.h"

#include <curl/curl.h>
#include <expat.h>
#include <gnutls/gnutls.h>
#include <jansson.h>
#include <ldap.h>
#include <libpq-fe.h>
#include <microhttpd.h>
#include <mysql.h>
#include <sodium.h>
#include <sqlite3.h>
#include <utf8proc.h>
#include <xlsxwriter.h>
#include <xxhash.h>
#include <yaml.h>
#include <zip.h>
#include <zlib.h>
#include <zstd.h>

/* As 80100 stands for 8.1.0. */
static char *dotted(unsigned number)
{
    return g_strdup_printf("%u.%u.%u", number / 10000, number / 100 % 100, number % 100);
}

bool print_version(GError **error)
{
    g_autofree char *glib =
        dotted(glib_major_version * 10000 + glib_minor_version * 100 + glib_micro_version);
    g_autofree char *libpq = g_strdup_printf("%d.%d", PQlibVersion() / 10000, PQlibVersion() % 10000);
    g_autofree char *xxhash = dotted(XXH_versionNumber()), *ldap = dotted(LDAP_VENDOR_VERSION);
    const char *const libraries[][2] = {
        {"DuckDB", duckdb_library_version() + strlen("v")},
        {"SQLite", sqlite3_libversion()},
        {"libpq", libpq},
        {"MariaDB Connector/C", mysql_get_client_info()},
        {"GLib", glib},
        {"GnuTLS", gnutls_check_version(NULL)},
        {"libsodium", sodium_version_string()},
        {"libmicrohttpd", MHD_get_version()},
        {"libcurl", curl_version_info(CURLVERSION_NOW)->version},
        {"OpenLDAP", ldap},
        {"Jansson", jansson_version_str()},
        {"LibYAML", yaml_get_version_string()},
        {"Expat", XML_ExpatVersion() + strlen("expat_")},
        {"libzip", zip_libzip_version()},
        {"libxlsxwriter", lxw_version()},
        {"utf8proc", utf8proc_version()},
        {"xxHash", xxhash},
        {"zlib", zlibVersion()},
        {"zstd", ZSTD_versionString()},
    };
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "daybook %s (%s)\n", DAYBOOK_VERSION, cube_instruction_set());
    for (size_t i = 0; i < G_N_ELEMENTS(libraries); i++)
        g_string_append_printf(text, "%s %s\n", libraries[i][0], libraries[i][1]);
    return print_text(text, error);
}
