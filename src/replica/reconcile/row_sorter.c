#include "replica/reconcile/row_sorter.h"

#include "base/file.h"

#include <glib/gstdio.h>
#include <stdio.h>
#include <unistd.h>

enum {
    RUN_BYTES = 32 << 20,
    READ_BYTES = 16 << 10,
};

struct RowSorter {
    GMutex mutex;
    GString *rows;   /* those that are not in the file, each at a multiple of 8 */
    GArray *offsets; /* of size_t, into `rows` */
    FILE *file;      /* NULL until it is needed */
    GArray *ends;    /* of off_t: where each sorted run ends in it */
};

RowSorter *row_sorter_new(void)
{
    RowSorter *sorter = g_new0(RowSorter, 1);
    g_mutex_init(&sorter->mutex);
    sorter->rows = g_string_new(NULL);
    sorter->offsets = g_array_new(false, false, sizeof(size_t));
    sorter->ends = g_array_new(false, false, sizeof(off_t));
    return sorter;
}

void row_sorter_free(RowSorter *sorter)
{
    if (sorter->file)
        (void)fclose(sorter->file);
    g_array_unref(sorter->ends);
    g_array_unref(sorter->offsets);
    g_string_free(sorter->rows, true);
    g_mutex_clear(&sorter->mutex);
    g_free(sorter);
}

static size_t size_of(const SortedRow *row)
{
    return sizeof *row + ((size_t)row->length + 7) / 8 * 8;
}

static int compare_rows(const SortedRow *a, const SortedRow *b)
{
    return memcmp(a, b, offsetof(SortedRow, length));
}

static const SortedRow *row_at(const GString *rows, size_t offset)
{
    return (const SortedRow *)(const void *)(rows->str + offset);
}

static int compare_offsets(const void *a, const void *b, void *rows)
{
    return compare_rows(row_at(rows, *(const size_t *)a), row_at(rows, *(const size_t *)b));
}

static bool fail_file(GError **error, const char *verb)
{
    error_from_errno(error, verb, g_get_tmp_dir());
    return error_hint(error, "the rows that may differ are sorted there; TMPDIR names another folder");
}

static bool walk_memory(RowSorter *sorter, SortedReceiver *receive, void *data, GError **error)
{
    g_array_sort_with_data(sorter->offsets, compare_offsets, sorter->rows);
    for (guint i = 0; i < sorter->offsets->len; i++)
        if (!receive(row_at(sorter->rows, g_array_index(sorter->offsets, size_t, i)), data, error))
            return false;
    return true;
}

static bool write_row(const SortedRow *row, void *file, GError **error)
{
    return fwrite(row, size_of(row), 1, file) == 1 || fail_file(error, "write a file in");
}

static bool write_run(RowSorter *sorter, GError **error)
{
    if (!sorter->file && !(sorter->file = file_open_nameless(g_get_tmp_dir())))
        return fail_file(error, "make a file in");
    if (!walk_memory(sorter, write_row, sorter->file, error))
        return false;
    if (fflush(sorter->file) != 0)
        return fail_file(error, "write a file in");
    off_t end = ftello(sorter->file);
    g_array_append_val(sorter->ends, end);
    g_string_truncate(sorter->rows, 0);
    g_array_set_size(sorter->offsets, 0);
    return true;
}

bool row_sorter_add(RowSorter *sorter, const SortedRow *head, const char *packed, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&sorter->mutex);
    if (sorter->rows->len + size_of(head) >= RUN_BYTES && sorter->rows->len && !write_run(sorter, error))
        return false;
    g_array_append_val(sorter->offsets, sorter->rows->len);
    g_string_append_len(sorter->rows, (const char *)head, sizeof *head);
    g_string_append_len(sorter->rows, packed, head->length);
    g_string_append_len(sorter->rows, (const char[8]){0},
                        (gssize)(size_of(head) - sizeof *head - head->length));
    return true;
}

typedef struct {
    off_t next, end; /* what is still in the file */
    GString *read;
    size_t at; /* of its first row, in `read` */
} RunCursor;

static void cursor_clear(void *data)
{
    g_string_free(((RunCursor *)data)->read, true);
}

static bool cursor_need(RunCursor *cursor, FILE *file, size_t bytes, GError **error)
{
    size_t held = cursor->read->len - cursor->at;
    if (held >= bytes)
        return true;
    size_t more = MIN(MAX(bytes - held, READ_BYTES), (size_t)(cursor->end - cursor->next));
    g_string_erase(cursor->read, 0, (gssize)cursor->at);
    g_string_set_size(cursor->read, held + more);
    cursor->at = 0;
    cursor->next += (off_t)more;
    return pread(fileno(file), cursor->read->str + held, more, cursor->next - (off_t)more) == (ssize_t)more ||
           fail_file(error, "read a file in");
}

static const SortedRow *cursor_row(const RunCursor *cursor)
{
    return row_at(cursor->read, cursor->at);
}

static bool cursor_load(RunCursor *cursor, FILE *file, GError **error)
{
    return cursor_need(cursor, file, sizeof(SortedRow), error) &&
           cursor_need(cursor, file, size_of(cursor_row(cursor)), error);
}

static void sift_down(RunCursor *heap, size_t count, size_t at)
{
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child +=
            child + 1 < count && compare_rows(cursor_row(&heap[child + 1]), cursor_row(&heap[child])) < 0;
        if (compare_rows(cursor_row(&heap[at]), cursor_row(&heap[child])) <= 0)
            return;
        RunCursor lower = heap[at];
        heap[at] = heap[child];
        heap[child] = lower;
    }
}

static bool merge_runs(RowSorter *sorter, SortedReceiver *receive, void *data, GError **error)
{
    g_autoptr(GArray) cursors = g_array_sized_new(false, false, sizeof(RunCursor), sorter->ends->len);
    g_array_set_clear_func(cursors, cursor_clear);
    RunCursor *heap = &g_array_index(cursors, RunCursor, 0);
    for (guint i = 0; i < sorter->ends->len; i++) {
        RunCursor cursor = {i ? g_array_index(sorter->ends, off_t, i - 1) : 0,
                            g_array_index(sorter->ends, off_t, i), g_string_new(NULL), 0};
        g_array_append_val(cursors, cursor);
        if (!cursor_load(&heap[i], sorter->file, error))
            return false;
    }
    for (size_t i = cursors->len; i--;)
        sift_down(heap, cursors->len, i);
    for (; cursors->len; sift_down(heap, cursors->len, 0)) {
        if (!receive(cursor_row(heap), data, error))
            return false;
        heap->at += size_of(cursor_row(heap));
        if (heap->at == heap->read->len && heap->next == heap->end)
            g_array_remove_index_fast(cursors, 0);
        else if (!cursor_load(heap, sorter->file, error))
            return false;
    }
    return true;
}

bool row_sorter_walk(RowSorter *sorter, SortedReceiver *receive, void *data, GError **error)
{
    if (!sorter->file)
        return walk_memory(sorter, receive, data, error);
    return (!sorter->offsets->len || write_run(sorter, error)) && merge_runs(sorter, receive, data, error);
}
