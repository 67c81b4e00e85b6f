#include "base/text.h"
#include "cli/command.h"
#include "cli/completion.h"
#include "cli/version.h"

#include <locale.h>
#include <string.h>

enum {
    EXIT_DONE,
    EXIT_FAILED,
    EXIT_WRONG_CALL
};

/* In the order of --help. */
static const Command commands[] = {
    /* clang-format off */
    {"demo", cmd_demo, "[DIR]", "Make a synthetic bank in DIR or demo/, load it and serve it", false,
     "demo\n"
     "demo bank --contracts 300000 --no-serve\n"},
    {"init", cmd_init, "FILE... | URL", "Look at your files, or at a table, and write a model for them", false,
     "init exports/\n"
     "init loans.xlsx --sheet Book --print\n"
     "init postgresql://report@db.example.com/dwh --table loan_balances\n"},

    {"refresh", cmd_refresh, "[CUBE]", "Load what is new or changed in the feeds", false,
     "refresh\n"
     "refresh portfolio --from 2026-12-01 --to 2026-12-31\n"
     "refresh --dry-run\n"
     "refresh --accept\n"},
    {"status", cmd_status, "[CUBE|REPLICA]", "Show what is loaded, held or failed, and each replica", true,
     "status\n"
     "status portfolio --watch\n"},
    {"cancel", cmd_cancel, "[CUBE]", "Stop the running job", false,
     "cancel\n"
     "cancel portfolio\n"},
    {"alert", cmd_alert, "", "Send the alerts that are due, or a test", false,
     "alert\n"
     "alert --test\n"},
    {"log", cmd_log, "[CUBE]", "Show the batch log", true,
     "log --limit 20\n"
     "log portfolio --incomplete --since 2026-12-01\n"},
    {"retry", cmd_retry, "BATCH", "Run a failed, cancelled or interrupted batch again", false,
     "retry 412\n"},
    {"undo", cmd_undo, "BATCH", "Put back what a batch replaced", false,
     "undo 412\n"},
    {"withdraw", cmd_withdraw, "CUBE", "Take out dates that were loaded by mistake", false,
     "withdraw portfolio --from 2026-12-25 --to 2026-12-25 --dry-run\n"
     "withdraw portfolio --from 2026-12-25 --to 2026-12-27\n"},
    {"close", cmd_close, "CUBE", "Hold any later change to the dates up to one", false,
     "close portfolio --through 2026-11-30\n"
     "close portfolio --lift\n"},
    {"archive", cmd_archive, "[CUBE]", "Move old detail to the history store, as `keep:` says", true,
     "archive --dry-run\n"
     "archive portfolio\n"},
    {"restore", cmd_restore, "CUBE", "Bring archived dates back for a while", true,
     "restore portfolio --from 2025-03-01 --to 2025-03-31 --days 14\n"
     "restore portfolio --release\n"},
    {"backup", cmd_backup, "DIR", "Copy what is new to a folder that then works as a home", false,
     "backup /mnt/backup/daybook\n"
     "backup /mnt/backup/2026-12\n"},
    {"verify", cmd_verify, "[CUBE]", "Check every stored file, and mend what can be made again", true,
     "verify\n"
     "verify portfolio --format json\n"},
    {"rebuild", cmd_rebuild, "[CUBE]", "Build what the cube has lost, without reading the feeds", false,
     "rebuild\n"
     "rebuild portfolio\n"},

    {"extract", cmd_extract, "SOURCE", "Read tables or queries in parallel, into Parquet or CSV", false,
     "extract core --table loans --out loans.parquet\n"
     "extract core --sql @due.sql --param day=2026-12-30 --out due.csv\n"},
    {"replicate", cmd_replicate, "[REPLICA]", "Copy tables, and then apply their changes as they happen", false,
     "replicate copy --check\n"
     "replicate copy --until-caught-up\n"},
    {"reconcile", cmd_reconcile, "REPLICA | SOURCE TABLE SOURCE TABLE", "Find the rows in which a copy differs from its source", true,
     "reconcile copy --repair\n"
     "reconcile core loans warehouse loans --key contract_no\n"},

    {"query", cmd_query, "[JSON|@FILE|-]", "Answer one query, given as JSON or as flags", true,
     "query --by region,bucket --measure balance,par30 --where 'dpd>0' --totals\n"
     "query --list contract_no,balance --order -balance --limit 20\n"
     "query @pivot.json --format xlsx --output arrears.xlsx\n"},
    {"report", cmd_report, "roll|bridge|vintage|managers|worklist|find|contract|borrower CUBE [KEY...]", "Answer a loan report: roll, bridge, vintage, managers, worklist, find, contract, borrower", true,
     "report roll portfolio --from 2026-11-30 --where region=North\n"
     "report contract portfolio Loan 000123457 --table episodes\n"},
    {"sql", cmd_sql, "STATEMENT|@FILE|-", "Run DuckDB SQL, with a read-only view of each cube", true,
     "sql 'SELECT as_of, sum(balance) FROM portfolio GROUP BY as_of'\n"
     "sql @monthly.sql --format csv\n"},
    {"serve", cmd_serve, "", "Serve the web app and the API, and run the schedule", false,
     "serve\n"
     "serve --listen 0.0.0.0:8443 --certificate cert.pem --key key.pem\n"},
    {"user", cmd_user, "add|edit|remove|token NAME, list, tokens [NAME], revoke ID", "Manage users and their API tokens", true,
     "user add ann --role manager --set branch=Harbour\n"
     "user token ann --label reports\n"
     "user list\n"},
    {"audit", cmd_audit, "", "Show sign-ins, drill-throughs, exports and changes of rights", true,
     "audit --user ann\n"
     "audit --action export --from 2026-12-01 --format csv\n"},
    {"schema", cmd_schema, "", "Print the JSON Schema of daybook.yaml, for editors", false,
     "schema > daybook.schema.json\n"},
    {"completion", cmd_completion, "bash|zsh|fish", "Print the script that completes commands in a shell", false,
     "completion bash >> ~/.bashrc\n"
     "completion fish > ~/.config/fish/completions/daybook.fish\n"},
    {"help", NULL, "[COMMAND]", "Show this list, or a command's options and examples", false,
     "help\n"
     "help query\n"},
    /* clang-format on */
};

static bool print_help(GError **error)
{
    g_autoptr(GString) text = g_string_new("Usage: daybook [-C DIR] COMMAND [OPTION...]\n\nCommands:\n");
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        g_string_append_printf(text, "  %-9s %s\n", commands[i].name, commands[i].summary);
    g_string_append(text, "\nOptions:\n"
                          "  -C DIR     Read daybook.yaml in this folder, not the current one\n"
                          "  --version  Show the version, the instruction set in use and the libraries\n"
                          "\n`daybook COMMAND --help` shows a command's own options, and examples.\n");
    return print_text(text, error);
}

static const Command *find_command(const char *name, GError **error)
{
    const char *names[G_N_ELEMENTS(commands)];
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (strcmp(name, commands[i].name) == 0)
            return &commands[i];
        names[i] = commands[i].name;
    }
    if (name[0] == '-') {
        error_set(error, DAYBOOK_ERROR_USAGE, "expected a command before \"%s\"", name);
        error_hint(error, "`daybook --help` lists the commands");
    } else {
        error_set(error, DAYBOOK_ERROR_USAGE, "there is no command \"%s\"", name);
        error_hint(error, "did you mean `%s`? `daybook --help` lists the commands",
                   text_nearest(name, names, G_N_ELEMENTS(names)));
    }
    return NULL;
}

static bool run_command(const char *name, char **arguments, const char *folder, GError **error)
{
    const Command *command = find_command(name, error);
    if (!command)
        return false;
    if (!command->run)
        return print_help(error);
    g_autofree char *program = g_strconcat("daybook ", name, NULL);
    g_set_prgname(program);

    Call call = {.command = command, .arguments = g_strdupv(arguments), .folder = g_strdup(folder)};
    bool done = command->run(&call, error);
    g_strfreev(call.arguments);
    g_free(call.folder);
    return done;
}

static bool run(char **words, GError **error)
{
    const char *folder = ".";
    for (; words[0] && strcmp(words[0], "-C") == 0; words += 2) {
        if (!words[1])
            return error_set(error, DAYBOOK_ERROR_USAGE, "-C needs a folder");
        folder = words[1];
    }
    if (!words[0]) {
        if (!print_help(error))
            return false;
        return error_set(error, DAYBOOK_ERROR_USAGE, "no command was given");
    }
    if (strcmp(words[0], "--help") == 0 || strcmp(words[0], "-h") == 0)
        return print_help(error);
    if (strcmp(words[0], "--version") == 0)
        return print_version(error);
    if (strcmp(words[0], "__complete") == 0 && words[1])
        return complete_line(words[1], commands, G_N_ELEMENTS(commands), error);
    if (strcmp(words[0], "help") == 0 && words[1] && words[1][0] != '-')
        return run_command(words[1], (char *[]){"--help", NULL}, folder, error);
    return run_command(words[0], words + 1, folder, error);
}

static int exit_status(const GError *error)
{
    if (error->domain != DAYBOOK_ERROR)
        return EXIT_FAILED;
    switch (error->code) {
    case DAYBOOK_ERROR_USAGE:
    case DAYBOOK_ERROR_UNKNOWN:
    case DAYBOOK_ERROR_MODEL:
    case DAYBOOK_ERROR_QUERY:
    case DAYBOOK_ERROR_ARCHIVED:
    case DAYBOOK_ERROR_LIMIT:
    case DAYBOOK_ERROR_DENIED:
        return EXIT_WRONG_CALL;
    default:
        return EXIT_FAILED;
    }
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
    /* All text is UTF-8, and numbers are written one way, whatever the user's locale. */
    (void)setlocale(LC_CTYPE, "C.UTF-8");

    g_autoptr(GError) error = NULL;
    if (run(argv + 1, &error))
        return EXIT_DONE;
    if (!error)
        return EXIT_FAILED;
    print_error(error);
    return exit_status(error);
}
