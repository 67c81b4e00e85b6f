#include "sources/database.h"

#include "model/names.h"
#include "model/yaml_tree.h"
#include "sources/driver.h"
#include "sources/url.h"

static const struct {
    const char *prefix;
    const Driver *driver;
} schemes[] = {
    {"postgresql://", &postgres_driver}, {"postgres://", &postgres_driver}, {"mysql://", &mysql_driver},
    {"mariadb://", &mysql_driver},       {"sqlite:", &sqlite_driver},       {"odbc:", &odbc_driver},
};

void database_free(Database *database)
{
    g_free(database->url);
    g_free(database->name);
    g_free(database->folder);
    g_strfreev(database->secrets);
    g_free(database);
}

static const Driver *driver_of(const char *url, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(schemes); i++)
        if (g_str_has_prefix(url, schemes[i].prefix))
            return schemes[i].driver;
    error_set(error, DAYBOOK_ERROR_USAGE, "the URL is of no kind that daybook knows");
    error_hint(error, "begin it with postgresql://, mysql://, sqlite: or odbc:");
    return NULL;
}

static Database *database_new(const SourceSetting *source, const char *folder, Stop *stop, GError **error)
{
    g_autofree char *url = url_fill(source->url, error);
    const Driver *driver = url ? driver_of(url, error) : NULL;
    if (!driver)
        return NULL;
    Database *database = g_new(Database, 1);
    *database = (Database){.driver = driver,
                           .url = g_strdup(url),
                           .name = source->name ? g_strdup(source->name) : url_for_messages(url),
                           .folder = g_canonicalize_filename(folder, NULL),
                           .secrets = url_secrets(url),
                           .jobs = source->jobs ? source->jobs : g_get_num_processors(),
                           .no_snapshot = source->no_snapshot,
                           .stop = stop};
    return database;
}

Database *database_of_source(const Model *model, const SourceSetting *source, Stop *stop, GError **error)
{
    Database *database = database_new(source, model->folder, stop, error);
    if (!database) {
        g_prefix_error(error, "the source %s: ", source->name);
        mistake_at(error, source->line);
    }
    return database;
}

Database *database_of_file(const char *name, const char *path, Stop *stop)
{
    Database *database =
        database_new(&(SourceSetting){.name = (char *)name, .url = "sqlite:"}, "/", stop, NULL);
    g_free(database->url);
    database->url = g_strconcat("sqlite:", path, NULL);
    database->is_private = true;
    return database;
}

static bool is_name(const char *argument)
{
    return g_regex_match_simple("^[\\w-]+$", argument, 0, 0);
}

Database *database_of_argument(const char *argument, const char *folder, Stop *stop, GError **error)
{
    if (!is_name(argument))
        return database_new(&(SourceSetting){.url = (char *)argument}, folder, stop, error);
    g_autoptr(Model) model = model_read(folder, error);
    if (!model) {
        error_hint(error, "%s is not a URL, so it must be one of the model's `sources`",
                   quoted(argument).text);
        return NULL;
    }
    const SourceSetting *source = name_find(model->sources, argument);
    if (!source) {
        name_unknown_among(error, "source", argument, model->sources);
        return NULL;
    }
    return database_of_source(model, source, stop, error);
}
