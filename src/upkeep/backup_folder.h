/* The folder that a backup is written to. It holds one whole backup at all times, once it has had one: new
 * files come first, then the catalog that names them takes the old one's place, and only then do files go. */
#pragma once

#include "mart/catalog.h"
#include "mart/lock.h"

typedef struct {
    const char *path;
    Lock *lock;
    char *staging;       /* a home of its own, for the next catalog */
    GHashTable *wanted;  /* the paths, within the folder, of the files that are to stay */
    GHashTable *changed; /* the folders that have new files */
} BackupFolder;

/* Refuses a folder that holds anything but an earlier backup of this home, as it was left. */
bool backup_folder_open(BackupFolder *folder, const char *path, Catalog *home, GError **error);
void backup_folder_close(BackupFolder *folder);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BackupFolder, backup_folder_close)

/* Says that a file is to stay, and gives its whole path, for the caller to free. */
char *backup_folder_want(BackupFolder *folder, const char *name);

/* The paths, within the folder, of the files that publishing would delete. */
GPtrArray *backup_folder_unwanted(const BackupFolder *folder);

/* Copies a file so that it appears whole and synced, with its time. `known` is as checksum_compare takes it,
 * or NULL. */
bool backup_folder_copy(BackupFolder *folder, const char *source, const char *target, const char *known,
                        GError **error);

/* Makes the staged catalog, which it closes, and this model those of the backup. Then deletes the files that
 * are not wanted. */
bool backup_folder_publish(BackupFolder *folder, Catalog *staged, const GString *model_text, GError **error);
