/* Where a database is, and how to sign in. It opens no connection. Any number of threads may read it. */
#pragma once

#include "base/stop.h"
#include "model/model.h"

typedef struct Driver Driver;

typedef struct {
    const Driver *driver;
    char *url;      /* with its variables filled in. It may hold a password: never show or store it */
    char *name;     /* for messages: the name in the model, or else the URL without its secrets */
    char *folder;   /* that a relative path in the URL starts from */
    char **secrets; /* which db_fail keeps out of messages */
    unsigned jobs;  /* connections at most */
    bool no_snapshot;
    bool is_writable; /* its connections may write. Only a replica sets it */
    bool is_private;  /* a file that only its owner may read */
    Stop *stop;       /* or NULL. It cancels whatever the connections are running */
} Database;

/* Fails with DAYBOOK_ERROR_MODEL if a variable is not set, or the URL is of no known kind. */
Database *database_of_source(const Model *model, const SourceSetting *source, Stop *stop, GError **error);

/* For a SQLite file of daybook's own. */
Database *database_of_file(const char *name, const char *path, Stop *stop);

/* A command's SOURCE: a URL, or else a name in the model that `folder` holds. */
Database *database_of_argument(const char *argument, const char *folder, Stop *stop, GError **error);

void database_free(Database *database);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Database, database_free)
