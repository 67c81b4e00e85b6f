#include "views/saved_views.h"

#include "embedded.h"
#include "mart/catalog_sql.h"
#include "model/role.h"

#include <string.h>

void saved_view_free(SavedView *view)
{
    json_decref(view->state);
    json_decref(view->summary);
    g_free(view);
}

static GPtrArray *select_views(Catalog *catalog, const User *reader, Binding id, GError **error)
{
    json_auto_t *user = user_to_json(reader);
    g_autofree char *roles = json_dumps(json_object_get(user, "roles"), 0);
    g_autoptr(GPtrArray) views = g_ptr_array_new_with_free_func((GDestroyNotify)saved_view_free);
    g_auto(Rows) rows =
        catalog_rows(catalog, views_saved_views_sql,
                     BIND(TEXT(reader->name), TEXT(roles), INTEGER(user_is_admin(reader)), id));
    while (rows_next(&rows)) {
        SavedView view = {rows_integer(&rows, 0), json_loads(rows_text(&rows, 1), 0, NULL),
                          json_loads(rows_text(&rows, 2), 0, NULL), rows_integer(&rows, 3) != 0,
                          rows_integer(&rows, 4) != 0};
        g_ptr_array_add(views, g_memdup2(&view, sizeof view));
    }
    return rows_finish(&rows, error) ? g_steal_pointer(&views) : NULL;
}

GPtrArray *saved_views_for(Catalog *catalog, const User *reader, GError **error)
{
    return select_views(catalog, reader, (Binding)TEXT(NULL), error);
}

bool saved_views_unknown(GError **error)
{
    error_set(error, DAYBOOK_ERROR_UNKNOWN, "this view is not there for you");
    return error_hint(error, "it may be deleted, not shared with your roles, or need what they do not show");
}

SavedView *saved_views_get(Catalog *catalog, const User *reader, int64_t id, GError **error)
{
    g_autoptr(GPtrArray) views = select_views(catalog, reader, (Binding)INTEGER(id), error);
    return views && (views->len || saved_views_unknown(error)) ? g_ptr_array_steal_index(views, 0) : NULL;
}

static bool check_name(const json_t *name, GError **error)
{
    const char *text = json_is_string(name) ? json_string_value(name) : "";
    return (text[strspn(text, " \t\r\n")] && g_utf8_strlen(text, -1) <= VIEW_MAX_NAME) ||
           error_set(error, DAYBOOK_ERROR_USAGE, "a view needs a name of 1 to %d characters", VIEW_MAX_NAME);
}

static bool check_roles(const Model *model, const json_t *roles, GError **error)
{
    bool are_names = json_is_array(roles) && json_array_size(roles) <= model->roles->len + 1;
    for (size_t i = 0; are_names && i < json_array_size(roles); i++) {
        const char *role = json_string_value(json_array_get(roles, i));
        if (role && !model_check_role(model, role, error))
            return false;
        are_names = role != NULL;
    }
    return are_names || error_set(error, DAYBOOK_ERROR_USAGE, "\"roles\" must list roles, each once");
}

static bool check_flag(const char *key, const json_t *flag, GError **error)
{
    return !flag || json_is_boolean(flag) ||
           error_set(error, DAYBOOK_ERROR_USAGE, "\"%s\" must be true or false", key);
}

static bool check_change(const Model *model, const User *writer, const ViewChange *change, GError **error)
{
    if (change->featured && !user_is_admin(writer))
        return error_set(error, DAYBOOK_ERROR_DENIED, "only an administrator may pin a view for others");
    if (change->state && json_dumpb(change->state, NULL, 0, JSON_COMPACT) > VIEW_MAX_BYTES) {
        error_set(error, DAYBOOK_ERROR_LIMIT, "a view may take at most %d kB", VIEW_MAX_BYTES >> 10);
        return error_hint(error, "collapse some members, or shorten a filter's list");
    }
    return (!change->name || check_name(change->name, error)) &&
           (!change->roles || check_roles(model, change->roles, error)) &&
           check_flag("everyone", change->everyone, error) &&
           check_flag("featured", change->featured, error) && check_flag("pinned", change->pinned, error);
}

static Binding flag_binding(const json_t *flag)
{
    return flag ? (Binding)INTEGER(json_is_true(flag)) : (Binding)TEXT(NULL);
}

static bool store(Catalog *catalog, const User *writer, int64_t id, const ViewChange *change, GError **error)
{
    g_autofree char *state = json_dumps(change->state, JSON_COMPACT);
    g_autofree char *roles = json_dumps(change->roles, JSON_COMPACT);
    return catalog_run(catalog,
                       "UPDATE views SET name = coalesce(?3, name), state = coalesce(?4, state),"
                       " is_owners_work = iif(?4 IS NULL, is_owners_work, owner IS ?2),"
                       " changed = iif(?4 IS NULL, changed, unixepoch()), roles = coalesce(?5, roles),"
                       " everyone = coalesce(?6, everyone), featured = coalesce(?7, featured) WHERE id = ?1",
                       BIND(INTEGER(id), TEXT(writer->name), TEXT(json_string_value(change->name)),
                            TEXT(state), TEXT(roles), flag_binding(change->everyone),
                            flag_binding(change->featured)),
                       error) &&
           (!change->pinned ||
            catalog_run(catalog, "REPLACE INTO view_pins VALUES (?, ?, ?)",
                        BIND(INTEGER(id), TEXT(writer->name), flag_binding(change->pinned)), error));
}

static bool insert(Catalog *catalog, const User *writer, int64_t *id, GError **error)
{
    int64_t count;
    if (!catalog_integer(catalog,
                         "INSERT INTO views (name, state, owner)"
                         " VALUES ('', '{}', (SELECT name FROM users WHERE name = ?)) RETURNING id",
                         BIND(TEXT(writer->name)), id, error) ||
        !catalog_integer(catalog,
                         "SELECT count(*) FROM views WHERE owner IS (SELECT owner FROM views WHERE id = ?)",
                         BIND(INTEGER(*id)), &count, error))
        return false;
    if (count <= VIEWS_MAX_PER_OWNER)
        return true;
    error_set(error, DAYBOOK_ERROR_LIMIT, "you have %d saved views, which is the most", VIEWS_MAX_PER_OWNER);
    return error_hint(error, "delete one that you no longer need");
}

bool saved_views_add(Catalog *catalog, const Model *model, const User *writer, const ViewChange *change,
                     int64_t *id, GError **error)
{
    if (!change->name || !change->state)
        return error_set(error, DAYBOOK_ERROR_USAGE, "a new view needs \"name\" and \"state\"");
    g_autoptr(Transaction) transaction =
        check_change(model, writer, change, error) ? catalog_begin_write(catalog, error) : NULL;
    return transaction && insert(catalog, writer, id, error) && store(catalog, writer, *id, change, error) &&
           transaction_commit(transaction, error);
}

static bool check_may_change(const SavedView *view, GError **error)
{
    if (view->may_change)
        return true;
    error_set(error, DAYBOOK_ERROR_DENIED, "only its owner or an administrator may change this view");
    return error_hint(error, "save a copy of your own");
}

bool saved_views_edit(Catalog *catalog, const Model *model, const User *writer, int64_t id,
                      const ViewChange *change, GError **error)
{
    bool only_pins =
        !change->name && !change->state && !change->roles && !change->everyone && !change->featured;
    g_autoptr(Transaction) transaction =
        check_change(model, writer, change, error) ? catalog_begin_write(catalog, error) : NULL;
    g_autoptr(SavedView) view = transaction ? saved_views_get(catalog, writer, id, error) : NULL;
    return view && (only_pins || check_may_change(view, error)) &&
           store(catalog, writer, id, change, error) && transaction_commit(transaction, error);
}

bool saved_views_remove(Catalog *catalog, const User *writer, int64_t id, GError **error)
{
    g_autoptr(Transaction) transaction = catalog_begin_write(catalog, error);
    g_autoptr(SavedView) view = transaction ? saved_views_get(catalog, writer, id, error) : NULL;
    return view && check_may_change(view, error) &&
           catalog_run(catalog, "DELETE FROM views WHERE id = ?", BIND(INTEGER(id)), error) &&
           transaction_commit(transaction, error);
}

bool saved_views_ever(Catalog *catalog, bool *was_saved, GError **error)
{
    int64_t last;
    bool is_read =
        catalog_integer(catalog, "SELECT seq FROM sqlite_sequence WHERE name = 'views'", NULL, &last, error);
    *was_saved = last > 0;
    return is_read;
}
