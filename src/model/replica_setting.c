#include "model/replica_setting.h"

#include <string.h>

char *replica_folder(const char *home, const char *name)
{
    return g_build_filename(home, "replicas", name, NULL);
}

/* In one case, and without the quotes that some names need in SQL. */
static char *plain_name(const char *name)
{
    g_auto(GStrv) pieces = g_strsplit_set(name, "\"`[]", -1);
    g_autofree char *bare = g_strjoinv("", pieces);
    return g_utf8_casefold(bare, -1);
}

static const char *last_part(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot ? dot + 1 : name;
}

bool replica_setting_may_have(const ReplicaSetting *replica, const char *written)
{
    g_autofree char *wanted = plain_name(written);
    for (guint i = 0; i < replica->tables->len; i++) {
        g_autofree char *pattern = plain_name(((const TableSetting *)replica->tables->pdata[i])->pattern);
        if (strchr(pattern, '.') && strchr(wanted, '.')
                ? g_pattern_match_simple(pattern, wanted)
                : g_pattern_match_simple(last_part(pattern), last_part(wanted)))
            return true;
    }
    return false;
}
