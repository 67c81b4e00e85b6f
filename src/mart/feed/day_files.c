#include "mart/feed/day_files.h"

#include "base/file.h"
#include "model/timetable.h"
#include "sources/shape.h"

#define LAST_FILE "last"

static const char *const ENDINGS[] = {
    [DAY_ENDED] = ".parquet", [DAY_OPEN] = ".open", [DAY_MISSING] = ".missing"};

char *day_files_root(const char *home, const char *replica)
{
    g_autofree char *own = replica_folder(home, replica);
    return g_build_filename(own, "days", NULL);
}

char *day_files_folder(const char *home, const char *replica, const char *table)
{
    g_autofree char *tables = day_files_root(home, replica);
    g_autofree char *escaped = g_uri_escape_string(table, NULL, true);
    return g_strconcat(tables, "/", escaped, ".days", NULL);
}

char *day_file_path(const char *folder, Date date, DayFileKind kind)
{
    return g_strconcat(folder, "/", date_text(date).text, ENDINGS[kind], NULL);
}

Date day_files_last(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, LAST_FILE, NULL);
    g_autofree char *text = NULL;
    Date date;
    return g_file_get_contents(path, &text, NULL, NULL) && date_parse(text, strlen(text), &date) ? date
                                                                                                 : NO_DATE;
}

bool day_files_set_last(const char *folder, Date date, GError **error)
{
    g_autofree char *path = g_build_filename(folder, LAST_FILE, NULL);
    return file_replace(path, date_text(date).text, error);
}

void day_files_free(DayFiles *files)
{
    g_free(files->table);
    g_free(files->folder);
    g_free(files);
}

/* The whole names of the tables that have snapshots, and that the feed may mean. */
static GPtrArray *tables_meant(const Model *model, const Feed *feed)
{
    GPtrArray *tables = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *folder = day_files_root(model->home, feed->replica->name);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *entry; listing && (entry = g_dir_read_name(listing));) {
        g_autofree char *table = g_uri_unescape_segment(entry, strrchr(entry, '.'), NULL);
        if (table && table_is_meant(table, feed->replica_table))
            g_ptr_array_add(tables, g_steal_pointer(&table));
    }
    return tables;
}

DayFiles *day_files_find(const Model *model, const Feed *feed, GError **error)
{
    g_autoptr(GPtrArray) tables = tables_meant(model, feed);
    if (tables->len > 1 &&
        !g_ptr_array_find_with_equal_func(tables, feed->replica_table, g_str_equal, NULL)) {
        error_set(error, DAYBOOK_ERROR_MODEL, "daybook.yaml, line %d: the feed %s could mean %s or %s",
                  feed->line, feed->name, (char *)tables->pdata[0], (char *)tables->pdata[1]);
        error_hint(error, "write the table's whole name");
        return NULL;
    }
    const char *table = tables->len == 1 ? tables->pdata[0] : feed->replica_table;
    DayFiles *files = g_new(DayFiles, 1);
    *files = (DayFiles){feed, g_strdup(table), day_files_folder(model->home, feed->replica->name, table)};
    return files;
}

GArray *day_files_dates(const DayFiles *files, DayFileKind kind)
{
    GArray *dates = g_array_new(false, false, sizeof(Date));
    g_autoptr(GDir) listing = g_dir_open(files->folder, 0, NULL);
    for (const char *entry; listing && (entry = g_dir_read_name(listing));) {
        size_t length = strcspn(entry, ".");
        Date date;
        if (g_str_equal(entry + length, ENDINGS[kind]) && date_parse(entry, length, &date))
            g_array_append_val(dates, date);
    }
    g_array_sort(dates, date_compare);
    return dates;
}

char *day_files_name(const DayFiles *files, Date date)
{
    return g_strdup_printf("replica %s (%s, %s)", files->feed->replica->name, files->table,
                           date_text(date).text);
}

static void add_inputs(GPtrArray *inputs, const DayFiles *files, DayFileKind kind, Date first, Date today)
{
    g_autoptr(GArray) dates = day_files_dates(files, kind);
    for (guint i = 0; i < dates->len; i++) {
        Date date = g_array_index(dates, Date, i);
        if (date >= first && date < today && feed_is_due(files->feed, date))
            g_ptr_array_add(inputs, input_of_snapshot(day_files_name(files, date),
                                                      day_file_path(files->folder, date, kind), date));
    }
}

GPtrArray *day_files_inputs(const DayFiles *files, Date today)
{
    GPtrArray *inputs = g_ptr_array_new_with_free_func((GDestroyNotify)input_free);
    add_inputs(inputs, files, DAY_ENDED, DATE_MIN, today);
    Date first_open = zone_date(files->feed->replica->reconcile.zone, instant_now());
    if (inputs->len)
        first_open = MAX(first_open, ((const Input *)inputs->pdata[inputs->len - 1])->named + 1);
    add_inputs(inputs, files, DAY_OPEN, first_open, today);
    return inputs;
}

GPtrArray *day_files_readers(const Model *model, const ReplicaSetting *replica, const char *table)
{
    GPtrArray *feeds = g_ptr_array_new();
    for (guint i = 0; i < model->cubes->len; i++) {
        const CubeModel *cube = model->cubes->pdata[i];
        for (guint j = 0; j < cube->feeds->len; j++) {
            Feed *feed = cube->feeds->pdata[j];
            if (feed->replica == replica && table_is_meant(table, feed->replica_table))
                g_ptr_array_add(feeds, feed);
        }
    }
    return feeds;
}
