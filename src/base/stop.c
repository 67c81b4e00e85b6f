#include "base/stop.h"

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

/* For hooks that wait on a network. */
#define GRACE_MICROS 1500000

struct Stop {
    GMutex mutex; /* a stop never releases it */
    GList *hooks;
    sigset_t signals, blocked_before;
    pthread_t listener;
};

struct StopHook {
    Stop *stop;
    void (*run)(void *data);
    void *data;
};

G_GNUC_NORETURN static void end_process(void)
{
    static const char message[] = "error: cancelled\n";
    G_GNUC_UNUSED ssize_t written = write(STDERR_FILENO, message, sizeof message - 1);
    _exit(1);
}

static void *end_after_grace(G_GNUC_UNUSED void *data)
{
    g_usleep(GRACE_MICROS);
    end_process();
}

void stop_now(Stop *stop)
{
    g_thread_unref(g_thread_new("grace", end_after_grace, NULL));
    g_mutex_lock(&stop->mutex);
    for (const GList *item = stop->hooks; item; item = item->next) {
        const StopHook *hook = item->data;
        hook->run(hook->data);
    }
    end_process();
}

static void *await_signal(void *data)
{
    Stop *stop = data;
    int number;
    sigwait(&stop->signals, &number);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    stop_now(stop);
}

/* A signal that is ignored, as under nohup, stays so. */
static void add_unless_ignored(sigset_t *signals, int number)
{
    struct sigaction action;
    if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN)
        sigaddset(signals, number);
}

Stop *stop_new(void)
{
    Stop *stop = g_new0(Stop, 1);
    g_mutex_init(&stop->mutex);
    sigemptyset(&stop->signals);
    add_unless_ignored(&stop->signals, SIGINT);
    add_unless_ignored(&stop->signals, SIGTERM);
    add_unless_ignored(&stop->signals, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &stop->signals, &stop->blocked_before);
    pthread_create(&stop->listener, NULL, await_signal, stop);
    return stop;
}

void stop_free(Stop *stop)
{
    pthread_cancel(stop->listener);
    pthread_join(stop->listener, NULL);
    pthread_sigmask(SIG_SETMASK, &stop->blocked_before, NULL);
    g_mutex_clear(&stop->mutex);
    g_free(stop);
}

StopHook *stop_add(Stop *stop, void (*run)(void *data), void *data)
{
    if (!stop)
        return NULL;
    StopHook *hook = g_new(StopHook, 1);
    *hook = (StopHook){stop, run, data};
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&stop->mutex);
    stop->hooks = g_list_prepend(stop->hooks, hook);
    return hook;
}

void stop_remove(StopHook *hook)
{
    if (!hook)
        return;
    Stop *stop = hook->stop;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&stop->mutex);
    stop->hooks = g_list_remove(stop->hooks, hook);
    g_free(hook);
}
