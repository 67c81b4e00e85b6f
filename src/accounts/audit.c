#include "accounts/audit.h"

#include "accounts/listing.h"
#include "base/text.h"
#include "model/names.h"

#include <string.h>

static const char *const ACTIONS[] = {
    [AUDIT_SIGN_IN] = "sign_in",
    [AUDIT_SIGN_IN_FAILED] = "sign_in_failed",
    [AUDIT_SIGN_IN_THROTTLED] = "sign_in_throttled",
    [AUDIT_SIGN_OUT] = "sign_out",
    [AUDIT_DRILL_THROUGH] = "drill_through",
    [AUDIT_FOLLOW] = "follow",
    [AUDIT_EXPORT] = "export",
    [AUDIT_VIEW_AS] = "view_as",
    [AUDIT_USER_ADDED] = "user_added",
    [AUDIT_USER_CHANGED] = "user_changed",
    [AUDIT_USER_REMOVED] = "user_removed",
    [AUDIT_TOKEN_ADDED] = "token_added",
    [AUDIT_TOKEN_REVOKED] = "token_revoked",
    [AUDIT_ROLES_CHANGED] = "roles_changed",
    [AUDIT_REFRESH_STARTED] = "refresh_started",
    [AUDIT_REFRESH_CANCELLED] = "refresh_cancelled",
    [AUDIT_ARCHIVE_STARTED] = "archive_started",
    [AUDIT_RESTORE_STARTED] = "restore_started",
    [AUDIT_RESTORE_RELEASED] = "restore_released",
    [AUDIT_BATCH_RETRIED] = "batch_retried",
    [AUDIT_TABLE_PAUSED] = "table_paused",
    [AUDIT_TABLE_RESUMED] = "table_resumed",
    [AUDIT_TABLE_COPIED] = "table_copied",
    NULL,
};

bool audit_record(Catalog *catalog, Actor actor, AuditAction action, const char *cube, json_t *detail,
                  GError **error)
{
    g_autofree char *text = detail ? json_dumps(detail, JSON_COMPACT) : NULL;
    json_decref(detail);
    return catalog_run(
        catalog, "INSERT INTO audit (user, action, client, cube, detail) VALUES (?, ?, ?, ?, ?)",
        BIND(TEXT(actor.user), TEXT(ACTIONS[action]), TEXT(actor.client), TEXT(cube), TEXT(text)), error);
}

static bool check_day(const char *text, GError **error)
{
    Date date;
    if (!text || date_parse(text, strlen(text), &date))
        return true;
    error_set(error, DAYBOOK_ERROR_USAGE, "%s is not a date", quoted(text).text);
    return error_hint(error, "write YYYY-MM-DD");
}

Table *audit_list(Catalog *catalog, const AuditFilter *filter, GError **error)
{
    if (!check_day(filter->from, error) || !check_day(filter->to, error) ||
        (filter->action && name_choose("action", filter->action, ACTIONS, error) < 0))
        return NULL;
    g_autofree char *user = filter->user ? text_fold(filter->user) : NULL;
    g_autofree char *text = filter->text ? text_fold(filter->text) : NULL;
    return listing(catalog,
                   "SELECT id, time, user, action, client, cube, detail FROM audit WHERE id < ?6"
                   " AND (?2 IS NULL OR action = ?2)"
                   " AND (?3 IS NULL OR time >= unixepoch(?3, 'utc'))"
                   " AND (?4 IS NULL OR date(time, 'unixepoch', 'localtime') <= ?4)"
                   " AND (?1 IS NULL OR fold(user) = ?1)"
                   " AND (?5 IS NULL OR instr(fold(format('%s %s %s %s', user, client, cube, detail)), ?5))"
                   " ORDER BY id DESC LIMIT ?7",
                   BIND(TEXT(user), TEXT(filter->action), TEXT(filter->from), TEXT(filter->to), TEXT(text),
                        INTEGER(filter->before ? filter->before : INT64_MAX),
                        INTEGER(filter->limit ? filter->limit : -1)),
                   (const TypeKind[]){TYPE_INTEGER, TYPE_TIMESTAMP, TYPE_TEXT, TYPE_TEXT, TYPE_TEXT,
                                      TYPE_TEXT, TYPE_TEXT},
                   error);
}
