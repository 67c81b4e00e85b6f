/* What the files of the capture by a queue share.
 *
 * An entry of a queue says only that the row with some key has changed. One whose key has a NULL says that
 * any row of its table may have. Reading an entry twice does no harm, since the row is read as it then is. */
#pragma once

#include "replica/capture/capture.h"

enum {
    QUEUE_KEY_COLUMNS = 16, /* k1 and so on, in daybook's own queue */
    QUEUE_TAG_HALF = 8,
};

/* Where one table's entries are. All is SQL, unless it says otherwise. */
typedef struct {
    const CaptureTable *of;
    char *relation, *id; /* what holds the entries, and its column that tells them apart */
    char *label;         /* its column that names the table, or NULL if all its entries are this table's */
    char *tag;           /* as plain text: what that column holds for this table */
    char *filter;        /* the condition for them */
    GPtrArray *stored;   /* the columns that hold the key */
    GPtrArray *typed;    /* for each, its value in the type of the key's column, where the entries are q */
    GArray *columns;     /* of DbColumn: how to read those */
    char *extra;         /* or NULL: what else its triggers are made from */
} QueueTable;

typedef struct QueueDialect QueueDialect;

typedef struct {
    Db *db;
    const CaptureSpec *spec;
    const QueueDialect *dialect;
    char *home;         /* the schema of daybook's own queue, unquoted, or NULL */
    char *quoted;       /* that queue, which need not exist */
    QueueTable *tables; /* as in the spec. Those that cannot be captured have no `relation` */
} Queue;

/* Texts are templates for queue_fill. Any member may be NULL; without `create`, daybook has no triggers for
 * it. */
struct QueueDialect {
    const char *clock;      /* a query for the microseconds since 1970 */
    const char *patience;   /* keeps a session from making others wait behind it for long */
    const char *lock;       /* holds {table} as it is defined, before a transaction's first read */
    const char *for_delete; /* prepares the session that deletes entries */
    const char *delete;     /* how a DELETE from daybook's own queue begins, if not as usual */

    bool has_loose_keys; /* DISTINCT could take two spellings of a noted key for one */

    const char *home;         /* a query for Queue.home */
    const char *exists;       /* a query that has a row if daybook's queue is there */
    const char *key_type;     /* of k1 and the others */
    const char *create[2];    /* the queue, whose {columns} are those */
    const char *drop;         /* what else `create` made */
    const char *triggers;     /* a query for the schema, table and name of triggers, and whether each works */
    const char *letters;      /* one for each trigger of a table, whose name it ends */
    const char *drop_trigger; /* {trigger}, on {table} in {schema} */
    const char *unused;       /* a query for statements that drop what no trigger needs any more */
    /* Queries for findings, of the database and of a table: the problem, its mend, and 1 for a warning.
     * {parts} is 1 if the table's Shape has any. */
    const char *faults, *table_faults;

    bool (*check)(const Queue *queue, GPtrArray *findings, GError **error);
    bool (*read_extra)(const Queue *queue, QueueTable *table, GError **error);
    /* Fills in QueueTable.typed. */
    bool (*type_keys)(const Queue *queue, QueueTable *table, GError **error);
    /* Adds the statements that make the table's triggers. */
    void (*add_triggers)(const Queue *queue, const QueueTable *table, GPtrArray *statements);
};

extern const QueueDialect queue_postgres, queue_mysql, queue_sqlite, queue_oracle, queue_sql_server;

/* sql.c */

char *queue_literal(const Queue *queue, const char *text);
/* The quoted name of a column of the key. */
char *queue_key(const Queue *queue, const QueueTable *table, guint index);
/* Replaces {queue}, {name} and {home}; for a table, {table}, {tag}, {stem} (how its triggers' names begin),
 * {schema} and {bare}, and {stored}; and then pairs of a word and its text, which end in NULL. Those whose
 * word is written {'so'} become literals, and {"so"} quoted names. `table` may be NULL. */
char *queue_fill(const Queue *queue, const QueueTable *table, const char *template,
                 ...) G_GNUC_NULL_TERMINATED;
/* `each` for every column of the key, with {key} for its name and {n} for its number from 1. */
char *queue_each_key(const Queue *queue, const QueueTable *table, const char *each, const char *between);
/* How a key is noted and read back, where its declared type matches a pattern. {v} is the value. The last
 * of a list matches any type. */
typedef struct {
    const char *type, *noted, *typed;
} KeyForm;

/* The first that fits a column of the key. */
const KeyForm *queue_key_form(const KeyForm *forms, const QueueTable *table, guint index);
/* The key of a trigger's old or new `row` as it is noted, with each value put into `around` as {v}. */
char *queue_noted_key(const Queue *queue, const QueueTable *table, const KeyForm *forms, const char *row,
                      const char *around);

/* Joins and frees an array of texts. */
char *queue_join(GPtrArray *texts, const char *between);
/* These take over the text. A wait for a lock that has run out is DAYBOOK_ERROR_BUSY. */
bool queue_run(Db *db, char *statement, GError **error);
GPtrArray *queue_ask(Db *db, char *query, GError **error);
/* Makes such an error DAYBOOK_ERROR_BUSY, and returns false. */
bool queue_note_busy(GError **error);

/* layout.c */

/* What keeps a table from being captured goes to `findings`, unless that is NULL. */
Queue *queue_open(Db *db, const CaptureSpec *spec, GPtrArray *findings, GError **error);
void queue_layout_free(Queue *queue);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Queue, queue_layout_free)
/* The tag that the table's triggers would have if they were made now. Its first half stands for the table,
 * and the second for all that the triggers are made from. */
bool queue_tag_table(const Queue *queue, QueueTable *table, GError **error);

static inline bool queue_has_triggers(const Queue *queue)
{
    return !queue->spec->setting->queue && queue->dialect->create[0];
}

/* triggers.c */

typedef enum {
    TRIGGERS_MISSING,
    TRIGGERS_OUTDATED, /* they work, but the table has changed since they were made */
    TRIGGERS_RIGHT,
} TriggerState;

/* One for each table, for g_free. */
TriggerState *queue_trigger_states(const Queue *queue, GError **error);
bool queue_install(Db *db, const CaptureSpec *spec, GError **error);
bool queue_uninstall(Db *db, const CaptureSpec *spec, GError **error);

/* check.c */

bool queue_check(Db *db, const CaptureSpec *spec, CaptureCheck *check, GError **error);
