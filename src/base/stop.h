/* Ends a job at once, from any thread. Every job may be killed at any point, so nothing unwinds: hooks do the
 * little that a kill would leave undone, such as cancelling a query in its database. */
#pragma once

#include <glib.h>

typedef struct Stop Stop;
typedef struct StopHook StopHook;

/* SIGINT, SIGTERM and SIGHUP then call stop_now. It must come before any thread is started. */
Stop *stop_new(void);
void stop_free(Stop *stop);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stop, stop_free)

/* Runs the hooks, the newest first, and ends the process with status 1 within two seconds. */
G_GNUC_NORETURN void stop_now(Stop *stop);

/* `run` is called on another thread. With a NULL `stop` these do nothing. During a stop neither returns, so
 * that `data` stays valid, and a failure that a hook causes is never reported. */
StopHook *stop_add(Stop *stop, void (*run)(void *data), void *data);
void stop_remove(StopHook *hook);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StopHook, stop_remove)
