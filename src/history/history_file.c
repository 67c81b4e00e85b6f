#include "history/history_file.h"

#include "base/file.h"
#include "model/backup_layout.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#define WAYS_BACK                                                                                            \
    "put it back from a backup's " BACKUP_HISTORY                                                            \
    "/. `daybook refresh --accept --from DATE --to DATE` loads its date again, and gives the date up if "    \
    "the feed no longer has it"

/* A disk can decay without a change to a file's times, so no receipt outlasts its week. */
#define RECEIPT_SECONDS (7 * 86400)

bool history_file_missing(const char *address, GError **error)
{
    error_set(error, DAYBOOK_ERROR_DAMAGED, "%s is missing from the history store", address);
    return error_hint(error, "if `history` has changed, copy the old store's files over; else " WAYS_BACK);
}

bool history_file_differs(const char *address, GError **error)
{
    error_set(error, DAYBOOK_ERROR_DAMAGED, "%s is damaged: it is not what was put in the history store",
              address);
    return error_hint(error, WAYS_BACK);
}

bool history_file_check(const HistoryFile *file, const char *path, const char *address, GError **error)
{
    if (access(path, F_OK) != 0 && errno == ENOENT)
        return history_file_missing(address, error);
    HistoryFile found = {0};
    return file_measure(path, &found.bytes, &found.checksum, error) &&
           ((found.bytes == file->bytes && found.checksum == file->checksum) ||
            history_file_differs(address, error));
}

KeyDigest key_digest(const char *key)
{
    KeyDigest digest;
    XXH128_hash_t hash = XXH3_128bits(key, strlen(key));
    g_snprintf(digest.text, sizeof digest.text, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
    return digest;
}

static int64_t micros_of(struct timespec time)
{
    return time.tv_sec * G_USEC_PER_SEC + time.tv_nsec / 1000;
}

static char *receipt_path(const char *local, KeyDigest digest)
{
    return g_build_filename(local, "receipts", digest.text, NULL);
}

/* NULL if the file is not there. The time of its last change is one that no program can set back. */
static char *receipt_text(const HistoryFile *file, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || status.st_size != file->bytes)
        return NULL;
    return g_strdup_printf("%" PRIx64 " %" PRId64 " %ju %" PRId64 " %" PRId64 " %" PRId64 "\n",
                           file->checksum, file->bytes, (uintmax_t)status.st_ino, micros_of(status.st_mtim),
                           micros_of(status.st_ctim), instant_now() / RECEIPT_SECONDS);
}

bool receipt_is_valid(const char *local, const HistoryFile *file, const char *path)
{
    g_autofree char *receipt = receipt_path(local, key_digest(file->key));
    g_autofree char *expected = receipt_text(file, path);
    g_autofree char *text = NULL;
    if (!expected || !g_file_get_contents(receipt, &text, NULL, NULL) || !g_str_equal(text, expected))
        return false;
    utimensat(AT_FDCWD, receipt, NULL, 0);
    return true;
}

bool receipt_earn(const char *local, const HistoryFile *file, const char *path, GError **error)
{
    g_autofree char *before_reading = receipt_text(file, path);
    if (!history_file_check(file, path, path, error))
        return false;
    g_autofree char *receipt = receipt_path(local, key_digest(file->key));
    g_autofree char *folder = g_path_get_dirname(receipt);
    /* One that is half written is merely not valid. */
    if (before_reading && file_make_folder(folder, NULL))
        g_file_set_contents_full(receipt, before_reading, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
    return true;
}

int64_t receipt_last_use(const char *local, KeyDigest digest)
{
    g_autofree char *receipt = receipt_path(local, digest);
    struct stat status;
    return stat(receipt, &status) == 0 ? micros_of(status.st_mtim) : 0;
}

void receipt_discard(const char *local, KeyDigest digest)
{
    g_autofree char *receipt = receipt_path(local, digest);
    unlink(receipt);
}
