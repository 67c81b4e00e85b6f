/* What the commands share. Each is a function in a cmd_*.c, listed in main.c:
 *
 *     bool cmd_log(Call *call, GError **error)
 *     {
 *         if (!call_parse(call, NULL, 0, 0, error))
 *             return false;
 *         g_autoptr(Model) model = model_read(call->folder, error);
 *         ...
 *         return print_table(table, call->format, error);
 *     }
 *
 * main prints a failed command's error, whose code decides the exit status. A command that has already
 * reported its problems returns false and sets no error, which exits with 1. */
#pragma once

#include "base/error.h"
#include "model/user.h"
#include "query/output.h"

typedef struct Call Call;

typedef struct {
    const char *name;
    bool (*run)(Call *call, GError **error);
    const char *arguments; /* as --help shows them */
    const char *summary;
    bool prints_rows;     /* and so takes --format */
    const char *examples; /* lines of what follows `daybook` */
} Command;

struct Call {
    const Command *command;
    char **arguments; /* ends in NULL. After call_parse, only those that are not options */
    size_t n_arguments;
    char *folder; /* of -C, else "." */
    OutputFormat format;
    bool is_completing; /* for a shell, the last argument; see completion.h */
    bool takes_xlsx;    /* a command sets it before call_parse, */
    bool wants_xlsx;    /* which then takes --format xlsx too */
};

/* Reads `options` (which may be NULL), -C and --format, and checks how many arguments remain. On --help, or
 * when completing, it prints that and exits. Use G_OPTION_ARG_FILENAME for text, which keeps its bytes in any
 * locale. */
bool call_parse(Call *call, const GOptionEntry *options, size_t least, size_t most, GError **error);

/* Leaves `date` as it is if the option's text is NULL. */
bool option_date(const char *option, const char *text, Date *date, GError **error);
/* The same for --from and --to, which must be in order. */
bool option_range(const char *first, const char *last, Date *from, Date *to, GError **error);
/* The cube that a [CUBE] argument names, or NULL for all. */
bool call_only_cube(const Call *call, const Model *model, const CubeModel **only, GError **error);

/* For a job, before it starts any thread. */
void lower_priority(void);

/* The text that an argument stands for: itself, or what `@FILE` or `-` (standard input) holds. */
GString *call_read_argument(const char *argument, GError **error);

/* Sends stdout to a file from now on, unless `path` is NULL. */
bool print_into(const char *path, GError **error);
/* These write to stdout, and fail if it cannot take the text. */
bool print_text(const GString *text, GError **error);
/* One line, with control characters escaped. */
bool print_line(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool print_table(const Table *table, OutputFormat format, GError **error);
/* The same, but a table for people keeps one line of each `detail`, and longer ones follow it whole. */
bool print_with_details(Table *table, OutputFormat format, GError **error);

/* Writes `error:` and `hint:` lines to stderr, with control characters escaped. */
void print_error(const GError *error);
/* Writes a `note:` to stderr for each. */
void print_notes(char *const *sentences);
/* For a command that goes on after a failure, and ends in the last. It prints the one before, and takes over
 * `failure`, which may be NULL. */
void keep_last_failure(GError **last, GError *failure);

/* How the audit trail names whoever runs the command, for the caller to free. */
char *command_line_actor(void);
/* Says on stderr which attributes the user's roles need and they lack. */
void print_user_warnings(const Model *model, const User *user);

/* If `*error` is that of a cube that has lost a file, rebuilds the request's cube and clears it. Else false.
 */
bool mend_for_request(const Model *model, const json_t *request, GError **error);

/* For a job that needs the cube whole, before it takes its lock. */
bool mend_if_unbuilt(const Model *model, const CubeModel *cube, GError **error);

/* Does what `refresh` does with no options, and prints the same. */
bool refresh_model(const Model *model, GError **error);

/* Alerts to the new problems of these AlertKinds, in one cube or with NULL in all, and sends what is queued.
 * `count` is how many that was. */
bool raise_alerts(const Model *model, const CubeModel *only, unsigned kinds, int64_t *count, GError **error);

/* Serves a folder's model until SIGINT or SIGTERM, and prints the sign-in link. */
bool serve_folder(const char *folder, const ServerSettings *flags, GError **error);

bool cmd_alert(Call *call, GError **error);
bool cmd_archive(Call *call, GError **error);
bool cmd_audit(Call *call, GError **error);
bool cmd_backup(Call *call, GError **error);
bool cmd_cancel(Call *call, GError **error);
bool cmd_close(Call *call, GError **error);
bool cmd_completion(Call *call, GError **error);
bool cmd_demo(Call *call, GError **error);
bool cmd_extract(Call *call, GError **error);
bool cmd_init(Call *call, GError **error);
bool cmd_log(Call *call, GError **error);
bool cmd_query(Call *call, GError **error);
bool cmd_rebuild(Call *call, GError **error);
bool cmd_reconcile(Call *call, GError **error);
bool cmd_refresh(Call *call, GError **error);
bool cmd_replicate(Call *call, GError **error);
bool cmd_report(Call *call, GError **error);
bool cmd_restore(Call *call, GError **error);
bool cmd_retry(Call *call, GError **error);
bool cmd_schema(Call *call, GError **error);
bool cmd_serve(Call *call, GError **error);
bool cmd_sql(Call *call, GError **error);
bool cmd_status(Call *call, GError **error);
bool cmd_undo(Call *call, GError **error);
bool cmd_user(Call *call, GError **error);
bool cmd_verify(Call *call, GError **error);
bool cmd_withdraw(Call *call, GError **error);
