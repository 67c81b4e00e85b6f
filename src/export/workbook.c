#include "export/workbook.h"

#include <fcntl.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define CHECK_MICROS 100000
/* Of the disk, for the catalog and the audit trail. */
#define SPARE_BYTES ((uint64_t)64 << 20)
#define ZIP_MAX_BYTES ((uint64_t)4000 << 20)
#define NARROWEST 10
#define WIDEST 60

static const char *home_of(const Workbook *workbook)
{
    return engine_model(workbook->export->engine)->home;
}

static bool open_nameless(Workbook *workbook, GError **error)
{
    g_autofree char *path = g_build_filename(home_of(workbook), "export-XXXXXX", NULL);
    workbook->file = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    return (workbook->file >= 0 && unlink(path) == 0) || error_from_errno(error, "write", path);
}

Workbook *workbook_open(const Export *export, GError **error)
{
    g_autoptr(Workbook) workbook = g_new0(Workbook, 1);
    workbook->export = export;
    workbook->patterns = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    workbook->scratch = g_string_new(NULL);
    if (!open_nameless(workbook, error))
        return NULL;
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", workbook->file);
    workbook->book = workbook_new_opt(
        path, &(lxw_workbook_options){.constant_memory = LXW_TRUE, .tmpdir = (char *)home_of(workbook)});
    if (workbook->book)
        return g_steal_pointer(&workbook);
    error_set(error, DAYBOOK_ERROR_FAILED, "cannot start a workbook");
    return NULL;
}

void workbook_free(Workbook *workbook)
{
    if (workbook->book) {
        /* The library closes these only as it packs them. */
        lxw_worksheet *sheet;
        LXW_FOREACH_WORKSHEET(sheet, workbook->book)
        {
            (void)fclose(sheet->optimize_tmpfile);
        }
        lxw_workbook_free(workbook->book);
    }
    if (workbook->file >= 0)
        close(workbook->file);
    g_hash_table_unref(workbook->patterns);
    g_string_free(workbook->scratch, TRUE);
    g_free(workbook);
}

void workbook_note(Workbook *workbook, lxw_error outcome)
{
    if (!workbook->fault)
        workbook->fault = outcome;
}

static bool check_fault(const Workbook *workbook, GError **error)
{
    return !workbook->fault || error_set(error, DAYBOOK_ERROR_FAILED, "cannot write the workbook in %s: %s",
                                         home_of(workbook), lxw_strerror(workbook->fault));
}

/* The library ignores a write that fails. To pack a sheet it first copies it, and it shrinks to well under a
 * third. */
static bool check_disk(Workbook *workbook, GError **error)
{
    uint64_t largest = 0, all = 0;
    bool has_failed = false;
    lxw_worksheet *sheet;
    LXW_FOREACH_WORKSHEET(sheet, workbook->book)
    {
        has_failed |= fflush(sheet->optimize_tmpfile) != 0 || ferror(sheet->optimize_tmpfile);
        uint64_t size = (uint64_t)ftello(sheet->optimize_tmpfile);
        largest = MAX(largest, size);
        all += size;
    }
    workbook->book->options.use_zip64 = all > ZIP_MAX_BYTES;
    struct statvfs disk;
    if (!has_failed && fstatvfs(workbook->file, &disk) == 0 &&
        (uint64_t)disk.f_bavail * disk.f_frsize > largest + all / 3 + SPARE_BYTES)
        return true;
    error_set(error, DAYBOOK_ERROR_LIMIT, "the disk has no room to build this workbook");
    return error_hint(error, "export it as CSV, which needs none");
}

static bool check(Workbook *workbook, GError **error)
{
    workbook->checked = g_get_monotonic_time();
    return check_fault(workbook, error) && check_disk(workbook, error) &&
           export_may_go_on(workbook->export, error);
}

bool workbook_next_row(Workbook *workbook, GError **error)
{
    workbook->row++;
    return g_get_monotonic_time() - workbook->checked < CHECK_MICROS || check(workbook, error);
}

static void fit_columns(Workbook *workbook)
{
    for (lxw_col_t column = 0; column < workbook->n_columns; column++) {
        int width = CLAMP(workbook->widths[column] + 3, NARROWEST, WIDEST);
        workbook_note(workbook, worksheet_set_column(workbook->sheet, column, column, width, NULL));
        workbook->widths[column] = 0;
    }
    workbook->n_columns = 0;
}

bool workbook_add_sheet(Workbook *workbook, const char *name, GError **error)
{
    fit_columns(workbook);
    workbook->row = 0;
    workbook->sheet = workbook_add_worksheet(workbook->book, name);
    if (!workbook->sheet)
        workbook_note(workbook, LXW_ERROR_CREATING_TMPFILE);
    return check_fault(workbook, error);
}

typedef struct {
    lxw_workbook *book;
    GAsyncQueue *outcome;
} Packing;

static void *pack(void *data)
{
    const Packing *packing = data;
    g_async_queue_push(packing->outcome, GINT_TO_POINTER(1 + workbook_close(packing->book)));
    return NULL;
}

static GArray *hold_sheets(const Workbook *workbook)
{
    GArray *files = g_array_new(FALSE, FALSE, sizeof(int));
    lxw_worksheet *sheet;
    LXW_FOREACH_WORKSHEET(sheet, workbook->book)
    {
        int file = fcntl(fileno(sheet->optimize_tmpfile), F_DUPFD_CLOEXEC, 0);
        g_array_append_val(files, file);
    }
    return files;
}

/* Packing takes as long as writing, and the library cannot be told to stop. But with its sheets emptied, it
 * ends after the one in hand. */
static bool pack_watched(Workbook *workbook, GError **error)
{
    g_autoptr(GArray) sheets = hold_sheets(workbook);
    g_autoptr(GAsyncQueue) outcomes = g_async_queue_new();
    Packing packing = {g_steal_pointer(&workbook->book), outcomes};
    GThread *thread = g_thread_new("pack", pack, &packing);
    void *outcome = NULL;
    while (!outcome && export_may_go_on(workbook->export, error))
        outcome = g_async_queue_timeout_pop(outcomes, CHECK_MICROS);
    for (guint i = 0; i < sheets->len; i++) {
        (void)!ftruncate(g_array_index(sheets, int, i), 0);
        close(g_array_index(sheets, int, i));
    }
    g_thread_join(thread);
    if (!outcome)
        return false;
    workbook_note(workbook, (lxw_error)(GPOINTER_TO_INT(outcome) - 1));
    return check_fault(workbook, error);
}

int workbook_finish(Workbook *workbook, GError **error)
{
    fit_columns(workbook);
    if (!check(workbook, error) || !pack_watched(workbook, error))
        return -1;
    int file = workbook->file;
    workbook->file = -1;
    return file;
}
