#include "schedule/child.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define KEPT_BYTES 16384
#define MOST_READS 64
#define GRACE_MICROS 3000000
#define GLANCE_MICROS 10000

struct Child {
    GPid pid; /* stays its own until it is reaped */
    int output;
    GString *tail;
    size_t taken; /* of the tail, by child_take_line */
    bool has_ended;
    int status;
};

/* Runs between fork and exec. */
static void tie_to_parent(void *parent)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != *(pid_t *)parent)
        _exit(1);
}

/* `words` are the program's file and then its argv. An `input` of -1 is /dev/null. */
static Child *start(const char *folder, const char *const *words, char **environment, int input,
                    GError **error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        error_from_errno(error, "start", words[1]);
        return NULL;
    }
    GPid pid;
    g_autoptr(GError) cause = NULL;
    GSpawnFlags flags = G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_FILE_AND_ARGV_ZERO |
                        (input < 0 ? G_SPAWN_STDIN_FROM_DEV_NULL : 0);
    g_spawn_async_with_fds(folder, (char **)words, environment, flags, tie_to_parent, &(pid_t){getpid()},
                           &pid, input, ends[1], ends[1], &cause);
    close(ends[1]);
    if (cause) {
        close(ends[0]);
        error_set(error, DAYBOOK_ERROR_FAILED, "cannot start %s: %s", words[1], cause->message);
        return NULL;
    }
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    Child *child = g_new(Child, 1);
    *child = (Child){pid, ends[0], .tail = g_string_new("\n"), .taken = 1};
    return child;
}

Child *child_start_daybook(const char *folder, const char *const *arguments, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "/proc/self/exe", "daybook", "-C", folder, NULL);
    g_strv_builder_addv(builder, (const char **)arguments);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    return start(NULL, (const char *const *)words, NULL, -1, error);
}

/* The input is a file, so that a command that never reads it holds nobody up. */
Child *child_start_shell(const char *folder, const char *command, char **environment, const char *input,
                         GError **error)
{
    int file = memfd_create("input", MFD_CLOEXEC);
    Child *child = NULL;
    if (file < 0 || pwrite(file, input, strlen(input), 0) < 0)
        error_from_errno(error, "start", "sh");
    else
        child =
            start(folder, (const char *[]){"/bin/sh", "sh", "-c", command, NULL}, environment, file, error);
    if (file >= 0)
        close(file);
    return child;
}

static void take_output(Child *child)
{
    char buffer[4096];
    ssize_t size;
    for (int i = 0; i < MOST_READS && (size = read(child->output, buffer, sizeof buffer)) > 0; i++)
        g_string_append_len(child->tail, buffer, size);
    size_t excess = child->tail->len - MIN(child->tail->len, KEPT_BYTES);
    g_string_erase(child->tail, 0, (gssize)excess);
    child->taken -= MIN(child->taken, excess);
}

bool child_has_ended(Child *child)
{
    if (!child->has_ended)
        child->has_ended = waitpid(child->pid, &child->status, WNOHANG) != 0;
    take_output(child);
    return child->has_ended;
}

char *child_take_line(Child *child)
{
    const char *line = child->tail->str + child->taken;
    const char *end = memchr(line, '\n', child->tail->len - child->taken);
    if (!end)
        return NULL;
    child->taken += (size_t)(end - line) + 1;
    return g_utf8_make_valid(line, end - line);
}

GPid child_pid(const Child *child)
{
    return child->pid;
}

int child_status(const Child *child)
{
    return child->status;
}

char *child_last_error(const Child *child)
{
    static const char label[] = "\nerror: ";
    const char *found = g_strrstr(child->tail->str, label);
    const char *message = found ? found + strlen(label) : NULL;
    return message ? g_utf8_make_valid(message, (gssize)strcspn(message, "\n")) : NULL;
}

char *child_describe_end(const Child *child)
{
    return WIFSIGNALED(child->status) ? g_strdup_printf("was killed by signal %d", WTERMSIG(child->status))
                                      : g_strdup_printf("ended with status %d", WEXITSTATUS(child->status));
}

static void end_child(Child *child)
{
    kill(-child->pid, SIGTERM);
    for (int64_t waited = 0; waited < GRACE_MICROS; waited += GLANCE_MICROS) {
        if (child_has_ended(child))
            return;
        g_usleep(GLANCE_MICROS);
    }
    kill(-child->pid, SIGKILL);
    waitpid(child->pid, NULL, 0);
}

void child_free(Child *child)
{
    if (!child_has_ended(child))
        end_child(child);
    close(child->output);
    g_string_free(child->tail, true);
    g_free(child);
}
