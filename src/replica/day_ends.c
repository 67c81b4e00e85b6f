#include "replica/day_ends.h"

#include "base/file.h"
#include "mart/feed/day_files.h"
#include "model/timetable.h"
#include "replica/table_file.h"

#include <errno.h>
#include <unistd.h>

enum {
    /* A capture with no history must have looked this soon before a midnight. */
    LAST_LOOK_SECONDS = 60,
    /* A clock that was wrong by decades must not fill the folder. */
    MOST_DAYS = 3660,
};

/* The model has one zone for a replica. */
static GTimeZone *zone_of(const Replica *replica)
{
    return replica->setting->reconcile.zone;
}

static Date date_at(const Replica *replica, int64_t time)
{
    return zone_date(zone_of(replica), time / G_USEC_PER_SEC);
}

int64_t day_end_after(const Replica *replica, int64_t time)
{
    return zone_instant(zone_of(replica), date_at(replica, time) + 1, 0) * G_USEC_PER_SEC;
}

static bool is_read(const Replica *replica, const char *table)
{
    g_autoptr(GPtrArray) feeds = day_files_readers(replica->model, replica->setting, table);
    return feeds->len > 0;
}

static char *make_folder(const Replica *replica, const Shape *shape, GError **error)
{
    g_autofree char *folder = day_files_folder(replica->model->home, replica->setting->name, shape->name);
    g_autofree char *parent = g_path_get_dirname(folder);
    return file_make_folder(folder, error) && file_sync(parent, error) && file_sync(replica->folder, error)
               ? g_steal_pointer(&folder)
               : NULL;
}

static bool remove_day_file(const char *folder, Date date, DayFileKind kind, GError **error)
{
    g_autofree char *path = day_file_path(folder, date, kind);
    return file_remove_tree(path, error);
}

static bool mark_missing(const char *folder, Date first, Date last, const char *why, GError **error)
{
    for (Date date = MAX(first, last - MOST_DAYS); date <= last; date++) {
        g_autofree char *snapshot = day_file_path(folder, date, DAY_ENDED);
        g_autofree char *mark = day_file_path(folder, date, DAY_MISSING);
        if (!remove_day_file(folder, date, DAY_OPEN, error) ||
            (access(snapshot, F_OK) != 0 && !file_replace(mark, why, error)))
            return false;
    }
    return true;
}

/* The dates share one file. Where there are no hard links, each has its own. */
static bool write_snapshots(Target *target, const Stillness *stillness, const char *folder, Date first,
                            Date last, GError **error)
{
    g_autofree char *written = NULL;
    for (Date date = MAX(first, last - MOST_DAYS); date <= last; date++) {
        g_autofree char *path = day_file_path(folder, date, DAY_ENDED);
        if (!written || link(written, path) != 0) {
            if (!table_file_write(target, stillness->table, stillness->shape, path, error))
                return false;
            g_free(written);
            written = g_steal_pointer(&path);
        }
        if (!remove_day_file(folder, date, DAY_OPEN, error) ||
            !remove_day_file(folder, date, DAY_MISSING, error))
            return false;
    }
    return true;
}

static bool end_unseen_days(const Replica *replica, const Stillness *stillness, const char *folder,
                            Date first, Date last, GError **error)
{
    g_autofree char *since = zone_text(
        zone_of(replica), MAX(stillness->since / G_USEC_PER_SEC, zone_instant(zone_of(replica), first, 0)));
    g_autofree char *until = zone_text(zone_of(replica), stillness->until / G_USEC_PER_SEC);
    g_autofree char *why =
        g_strdup_printf("its queue keeps no history, and was not read between %s and %s", since, until);
    return mark_missing(folder, first, last, why, error);
}

bool day_ends_write(const Replica *replica, Target *target, const Stillness *stillness, GError **error)
{
    Date first = date_at(replica, stillness->since), last = date_at(replica, stillness->until) - 1;
    if (last < first || !is_read(replica, stillness->shape->name))
        return true;
    g_autofree char *folder = make_folder(replica, stillness->shape, error);
    if (!folder)
        return false;
    Date ended = day_files_last(folder), last_known = last;
    if (!replica->capture->has_history) {
        int64_t unseen = day_end_after(replica, stillness->since) - stillness->since;
        last_known = unseen <= (int64_t)LAST_LOOK_SECONDS * G_USEC_PER_SEC ? first : first - 1;
        /* After a kill, the last look that is on record may be earlier than one that ended a day. */
        if (ended >= first && ended <= last)
            first = (last_known = ended) + 1;
    }
    return (ended == NO_DATE ||
            mark_missing(folder, ended + 1, first - 1,
                         "the table was copied afresh after that, or no feed named it then", error)) &&
           write_snapshots(target, stillness, folder, first, last_known, error) &&
           end_unseen_days(replica, stillness, folder, last_known + 1, last, error) &&
           file_sync(folder, error) && day_files_set_last(folder, last, error);
}
