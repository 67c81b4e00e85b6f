#include "demo/demo.h"

#include "base/duck.h"
#include "base/file.h"
#include "base/sql.h"
#include "demo/bank.h"
#include "embedded.h"

#include <stdio.h>

/* Each is a table macro in contracts.sql. */
static const char *const feeds[] = {"loans", "cards"};

typedef struct {
    Bank bank;
    Date through;
    const char *folder;
    const char *scratch;
    Duck *duck; /* NULL until a file is found to be missing */
} Writer;

static void writer_clear(Writer *writer)
{
    g_clear_pointer(&writer->duck, duck_close);
    file_remove_tree(writer->scratch, NULL);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Writer, writer_clear)

static void append_date(GString *sql, Date date)
{
    sql_value(sql, (Type){.kind = TYPE_DATE}, &VALUE_NUMBER(date));
}

static bool draw_bank(Writer *writer, GError **error)
{
    g_autoptr(GString) variables = g_string_new("SET VARIABLE contracts = ");
    sql_value(variables, (Type){.kind = TYPE_INTEGER}, &VALUE_NUMBER(writer->bank.contracts));
    g_string_append(variables, "; SET VARIABLE anchor = ");
    append_date(variables, writer->bank.anchor);
    g_string_append(variables, "; SET VARIABLE through = ");
    append_date(variables, MAX(writer->through, writer->bank.anchor));

    if (!file_make_folder(writer->scratch, error))
        return false;
    writer->duck = duck_open(writer->scratch, error);
    return writer->duck && duck_run(writer->duck, variables->str, error) &&
           duck_run(writer->duck, demo_offices_sql, error) &&
           duck_run(writer->duck, demo_contracts_sql, error);
}

/* A file gets its name only when it is whole, so a run that was killed leaves nothing to mistake for one. */
static bool export_if_missing(Writer *writer, const char *name, const char *select, const char *format,
                              GError **error)
{
    g_autofree char *path = g_build_filename(writer->folder, name, NULL);
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    if (!writer->duck && !draw_bank(writer, error))
        return false;

    g_autofree char *partial = g_build_filename(writer->scratch, "partial", NULL);
    g_autoptr(GString) sql = g_string_new(NULL);
    g_string_printf(sql, "COPY (%s) TO ", select);
    sql_text(sql, partial);
    g_string_append_printf(sql, " (%s)", format);
    if (!duck_run(writer->duck, sql->str, error))
        return false;
    return rename(partial, path) == 0 || error_from_errno(error, "write", path);
}

static bool write_model(const Writer *writer, GError **error)
{
    g_autofree char *path = g_build_filename(writer->folder, "daybook.yaml", NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS) || g_file_set_contents(path, demo_model_yaml, -1, error);
}

static bool write_branches(Writer *writer, GError **error)
{
    return export_if_missing(writer, "branches.csv",
                             "SELECT branch_code, branch, region FROM branch ORDER BY branch_code",
                             "FORMAT csv", error);
}

static bool write_feed(Writer *writer, const char *feed, Date date, Date previous, GError **error)
{
    g_autofree char *name = g_strdup_printf("in/%s-%s.parquet", feed, date_text(date).text);
    g_autoptr(GString) select = g_string_new("FROM ");
    sql_name(select, feed);
    g_string_append_c(select, '(');
    append_date(select, date);
    g_string_append(select, ", ");
    append_date(select, previous);
    g_string_append_c(select, ')');
    return export_if_missing(writer, name, select->str, "FORMAT parquet, COMPRESSION zstd", error);
}

static bool write_feeds(Writer *writer, const DemoOptions *options, GError **error)
{
    g_autofree char *inbox = g_build_filename(writer->folder, "in", NULL);
    if (!file_make_folder(inbox, error))
        return false;

    g_autoptr(GArray) dates = bank_dates(&writer->bank, writer->through);
    for (size_t i = 1; i < dates->len; i++) {
        Date date = g_array_index(dates, Date, i);
        for (size_t f = 0; f < G_N_ELEMENTS(feeds); f++) {
            if (!write_feed(writer, feeds[f], date, g_array_index(dates, Date, i - 1), error))
                return false;
        }
        if (writer->duck)
            options->on_progress(i, dates->len - 1);
    }
    return true;
}

bool demo_write(const char *folder, const DemoOptions *options, GError **error)
{
    Bank bank = {.contracts = options->contracts ? options->contracts : DEMO_DEFAULT_CONTRACTS,
                 .anchor = options->through};
    if (!bank_claim_folder(&bank, folder, error))
        return false;
    if (options->contracts && options->contracts != bank.contracts) {
        error_set(error, DAYBOOK_ERROR_USAGE, "%s holds a demo of %" G_GINT64_FORMAT " contracts", folder,
                  bank.contracts);
        return error_hint(error,
                          "for another size, remove that folder or name a new one: `daybook demo DIR`");
    }

    g_autofree char *scratch = g_build_filename(folder, ".scratch", NULL);
    g_auto(Writer) writer = {.bank = bank, .through = options->through, .folder = folder, .scratch = scratch};
    return write_model(&writer, error) && write_branches(&writer, error) &&
           write_feeds(&writer, options, error);
}
