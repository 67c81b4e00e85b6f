/* A child process in a group of its own, with none of this one's files or sockets. It gets SIGTERM when the
 * thread that started it ends, also by a kill. Only that thread may use it. */
#pragma once

#include "base/error.h"

typedef struct Child Child;

/* This very program, even if its file has since been replaced, as `daybook -C FOLDER ARGUMENT...`. */
Child *child_start_daybook(const char *folder, const char *const *arguments, GError **error);
/* `/bin/sh -c COMMAND` in the folder, with `input` on its stdin. */
Child *child_start_shell(const char *folder, const char *command, char **environment, const char *input,
                         GError **error);

/* Never blocks. It also takes in the child's output, so it must be asked a few times a second. */
bool child_has_ended(Child *child);
/* The next whole line of that output, for the caller to free, or NULL. A flood loses its oldest lines. */
char *child_take_line(Child *child);
GPid child_pid(const Child *child);

/* For a child that has ended: its status as waitpid gives it, and the message of the last `error:` line that
 * it wrote, for the caller to free, or NULL. */
int child_status(const Child *child);
char *child_last_error(const Child *child);
/* "ended with status 3", "was killed by signal 9", for the caller to free. */
char *child_describe_end(const Child *child);

/* One that is running is asked to end, and killed if it does not. */
void child_free(Child *child);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Child, child_free)
