/* Locks between the processes that share a home. Each belongs to an open file, so it also holds against the
 * process's other threads, and dies with the process. */
#pragma once

#include "base/error.h"

#include <stdint.h>

typedef struct Lock Lock;

void lock_release(Lock *lock);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lock, lock_release)

/* Waits for the right to create the catalog. */
Lock *lock_setup(const char *home, GError **error);

/* The right to change a cube. Fails at once if another job has it. */
Lock *lock_writer(const char *home, const char *cube, GError **error);
/* Leaves a text in the writer's lock, for any process to read. It is no loss if that fails. */
void lock_post(const Lock *lock, const char *text);
/* What the cube's writer posted last, for the caller to free. NULL if no job has the lock. */
char *lock_writer_posting(const char *home, const char *cube);

/* Asks whichever job writes the cube to stop, for as long as the result is held. So a request cannot outlast
 * the process that made it. */
Lock *lock_ask_to_cancel(const char *home, const char *cube, GError **error);
bool lock_is_asked_to_cancel(const Lock *writer);
bool lock_writer_is_held(const char *home, const char *cube);

/* The right to run the home's schedule. NULL while another server has it. */
Lock *lock_schedule(const char *home);
bool lock_schedule_is_held(const char *home);
/* Waits for the right to send alerts. */
Lock *lock_alerts(const char *home, GError **error);

/* Keeps a version's files on disk. Any number of readers may hold one version. */
Lock *lock_version(const char *home, int64_t version, GError **error);
/* The same for every version, past and to come. */
Lock *lock_all_versions(const char *home, GError **error);
/* Whether a reader holds a version from `first` up to, but not including, `end`. In doubt, true. */
bool lock_versions_are_held(const char *home, int64_t first, int64_t end);

/* Shows that a batch of the log is running. */
Lock *lock_batch(const char *home, int64_t batch, GError **error);
bool lock_batch_is_held(const char *home, int64_t batch);

/* Waits for the right to write the backup in a folder. */
Lock *lock_backup(const char *folder, GError **error);
