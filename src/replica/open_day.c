#include "replica/open_day.h"

#include "base/file.h"
#include "mart/feed/day_files.h"
#include "model/timetable.h"
#include "replica/installs.h"
#include "replica/ledger.h"
#include "replica/replica.h"
#include "replica/report.h"
#include "replica/table_file.h"

#define AWAIT_SECONDS 10

/* A copy that has not come as far as the date would pass an earlier day's rows for its. */
static bool write_member(const Replica *replica, Target *target, const Member *member, Date date,
                         const char *home, GError **error)
{
    g_autofree char *folder = day_files_folder(home, replica->setting->name, member->name);
    g_autofree char *path = day_file_path(folder, date, DAY_OPEN);
    bool has_come = zone_date(replica->setting->reconcile.zone, member->as_of / G_USEC_PER_SEC) == date ||
                    day_files_last(folder) == date - 1;
    return !member->at[SIDE_LIVE] || !has_come ||
           (file_make_folder(folder, error) &&
            (g_str_equal(home, replica->model->home) || file_remove_tree(path, error)) &&
            table_file_write(target, member->target, member->shape, path, error));
}

static bool write_stream(const Replica *replica, Target *target, unsigned stream, const Feed *feed, Date date,
                         const char *home, GError **error)
{
    g_autoptr(Ledger) ledger = ledger_read(target, replica->setting->name, stream, false, error);
    for (guint i = 0; ledger && i < ledger->members->len; i++)
        if (table_is_meant(LEDGER_MEMBER(ledger, i)->name, feed->replica_table) &&
            !write_member(replica, target, LEDGER_MEMBER(ledger, i), date, home, error))
            return false;
    return ledger != NULL;
}

static bool write_feed(const Model *model, const Feed *feed, Date date, const char *home, Stop *stop,
                       GError **error)
{
    unsigned streams = installs_streams(model->home, feed->replica->name);
    if (!streams)
        return true;
    replica_await(model->home, feed->replica->name, AWAIT_SECONDS);
    g_autoptr(Replica) replica = replica_open(model, feed->replica, stop, error);
    g_autoptr(Target) target = replica ? target_open(replica->target, error) : NULL;
    /* It sees the ledger and the tables at one moment and, unlike target_begin, holds up no stream. */
    if (!replica || !target || !db_run_text(target_db(target), "BEGIN", error))
        return false;
    for (unsigned stream = 1; stream <= REPLICA_MOST_STREAMS; stream++)
        if (!write_stream(replica, target, stream, feed, date, home, error))
            return false;
    return true;
}

bool open_day_write(const Model *model, const CubeModel *cube, Date today, const char *home, Stop *stop,
                    GError **error)
{
    for (guint i = 0; i < cube->feeds->len; i++) {
        const Feed *feed = cube->feeds->pdata[i];
        if (!feed->replica)
            continue;
        Date date = zone_date(feed->replica->reconcile.zone, instant_now());
        if (date < today && !write_feed(model, feed, date, home, stop, error))
            return false;
    }
    return true;
}
