#include "mart/gaps.h"

#include "mart/feed/day_files.h"

static void gap_clear(Gap *gap)
{
    g_free(gap->why);
}

static char *read_reason(const CubeModel *cube, const DayFiles *files, Date date)
{
    g_autofree char *path = day_file_path(files->folder, date, DAY_MISSING);
    g_autofree char *text = NULL;
    g_file_get_contents(path, &text, NULL, NULL);
    g_autofree char *cause = g_utf8_make_valid(text ? text : "it was not running", -1);
    return g_strdup_printf("the replica %s has no snapshot of %s for the feed %s: %s%s",
                           files->feed->replica->name, files->table, files->feed->name, cause,
                           cube->feeds->len > 1 ? "; `daybook refresh --accept` with --from and --to loads "
                                                  "the other feeds without it"
                                                : "");
}

static void add_gaps(GArray *gaps, const CubeModel *cube, const DayFiles *files)
{
    g_autoptr(GArray) dates = day_files_dates(files, DAY_MISSING);
    for (guint i = 0; i < dates->len; i++) {
        Date date = g_array_index(dates, Date, i);
        if (!feed_is_due(files->feed, date))
            continue;
        Gap gap = {date, date, read_reason(cube, files, date)};
        while (cube->feeds->len > 1 && calendar_due_before(&files->feed->calendar, gap.last + 1) == date)
            gap.last++;
        Gap *before = gaps->len ? &g_array_index(gaps, Gap, gaps->len - 1) : NULL;
        if (before && before->last + 1 == date && g_str_equal(before->why, gap.why)) {
            before->last = gap.last;
            gap_clear(&gap);
        } else {
            g_array_append_val(gaps, gap);
        }
    }
}

GArray *gaps_find(const Model *model, const CubeModel *cube)
{
    GArray *gaps = g_array_new(false, false, sizeof(Gap));
    g_array_set_clear_func(gaps, (GDestroyNotify)gap_clear);
    for (guint i = 0; i < cube->feeds->len; i++) {
        const Feed *feed = cube->feeds->pdata[i];
        g_autoptr(DayFiles) files = feed->replica ? day_files_find(model, feed, NULL) : NULL;
        if (files)
            add_gaps(gaps, cube, files);
    }
    return gaps;
}

bool gaps_hold(const GArray *gaps, Date date)
{
    for (guint i = 0; i < gaps->len; i++)
        if (date >= g_array_index(gaps, Gap, i).first && date <= g_array_index(gaps, Gap, i).last)
            return true;
    return false;
}
