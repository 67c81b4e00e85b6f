#include "demo/bank.h"

#include "base/file.h"
#include "base/period.h"
#include "demo/demo.h"

#include <string.h>

#define MARKER ".daybook-demo"
#define GROUP "demo"

enum {
    /* Raised when the SQL changes, since the new days would not continue the old. */
    BANK_VERSION = 1,
    FIRST_DAYS = 92,
    MONTH_ENDS = 25,
};

static bool write_marker(const Bank *bank, const char *path, GError **error)
{
    g_autoptr(GKeyFile) marker = g_key_file_new();
    g_key_file_set_integer(marker, GROUP, "version", BANK_VERSION);
    g_key_file_set_int64(marker, GROUP, "contracts", bank->contracts);
    g_key_file_set_string(marker, GROUP, "anchor", date_text(bank->anchor).text);
    return g_key_file_save_to_file(marker, path, error);
}

static bool read_marker(Bank *bank, const char *path, GError **error)
{
    g_autoptr(GKeyFile) marker = g_key_file_new();
    if (g_key_file_load_from_file(marker, path, G_KEY_FILE_NONE, NULL) &&
        g_key_file_get_integer(marker, GROUP, "version", NULL) == BANK_VERSION) {
        g_autofree char *anchor = g_key_file_get_string(marker, GROUP, "anchor", NULL);
        bank->contracts = g_key_file_get_int64(marker, GROUP, "contracts", NULL);
        if (anchor && date_parse(anchor, strlen(anchor), &bank->anchor) && bank->anchor > 0 &&
            bank->contracts >= DEMO_FEWEST_CONTRACTS && bank->contracts <= DEMO_MOST_CONTRACTS)
            return true;
    }
    error_set(error, DAYBOOK_ERROR_USAGE, "%s is damaged, or from another version of daybook", path);
    return error_hint(error, "remove its folder, or name a new one: `daybook demo DIR`");
}

static bool is_vacant(const char *folder)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    return listing ? !g_dir_read_name(listing) : !g_file_test(folder, G_FILE_TEST_EXISTS);
}

bool bank_claim_folder(Bank *bank, const char *folder, GError **error)
{
    g_autofree char *marker = g_build_filename(folder, MARKER, NULL);
    if (g_file_test(marker, G_FILE_TEST_EXISTS))
        return read_marker(bank, marker, error);
    if (!is_vacant(folder)) {
        error_set(error, DAYBOOK_ERROR_USAGE, "%s is already in use, and not by a demo", folder);
        return error_hint(error, "nothing was changed; name a new or empty folder: `daybook demo DIR`");
    }
    return file_make_folder(folder, error) && write_marker(bank, marker, error);
}

GArray *bank_dates(const Bank *bank, Date through)
{
    GArray *dates = g_array_new(false, false, sizeof(Date));
    Date first_day = bank->anchor - FIRST_DAYS + 1;
    Date month_end = first_day;
    for (int i = 0; i <= MONTH_ENDS; i++) {
        month_end = date_start_of_month(month_end) - 1;
        g_array_prepend_val(dates, month_end);
    }
    for (Date day = first_day; day <= through; day++)
        g_array_append_val(dates, day);
    return dates;
}
