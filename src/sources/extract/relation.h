/* A table or a query that is to be read, as its database describes it. */
#pragma once

#include "sources/db.h"

/* The value of :name in a query. */
typedef struct {
    const char *name, *text;
} Parameter;

/* What the user asks for. Everything is borrowed. */
typedef struct {
    const char *table, *sql; /* one of the two */
    const Parameter *parameters;
    size_t n_parameters;
    const char *split; /* columns with commas between them, or NULL to let daybook choose */
    bool in_order;     /* of the split columns */
} RelationRequest;

typedef struct {
    char *name;      /* for messages: the table's, or "the query" */
    DbTable *table;  /* NULL for a query */
    DbSql *query;    /* NULL for a table */
    DbSql *filter;   /* a condition, or NULL */
    GArray *columns; /* of DbColumn: all that it has */
    GArray *chosen;  /* of DbColumn: those that are read */
    char *split;
    bool in_order;
    char *whole_because; /* why a query can only be read in one piece, or NULL */
    bool is_plain;       /* a condition on it reaches the tables' indexes */
    size_t most_ranges;  /* or 0, for as many as keep every connection busy */
} Relation;

/* Fails with DAYBOOK_ERROR_QUERY for a parameter that has no value. Any that are not used are ignored. */
Relation *relation_open(Db *db, const RelationRequest *request, GError **error);
void relation_free(Relation *relation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Relation, relation_free)

/* Reads only the columns for which `is_wanted` holds, unless there are none. */
void relation_choose(Relation *relation, bool (*is_wanted)(const char *name, void *data), void *data);
/* Reads only the rows that also meet the condition, which it takes over. */
void relation_narrow(Relation *relation, DbSql *condition);

/* Appends what follows FROM. */
void relation_add_from(DbSql *sql, const Relation *relation);
/* Appends " WHERE ..." for the relation's filter and `condition`, which may be NULL; or nothing. */
void relation_add_where(DbSql *sql, const Relation *relation, const DbSql *condition);
/* The SELECT of the chosen columns, in the rows that meet `condition`, which may be NULL. */
DbSql *relation_select(const Relation *relation, const Db *db, const DbSql *condition);

/* A user's SQL with its parameters filled in, as for db_ask. */
DbSql *db_sql_of_user(Db *db, const char *text, const Parameter *parameters, size_t count, GError **error);
/* Whether the SQL has the parameter, outside its strings and comments. */
bool db_sql_mentions(const Db *db, const char *text, const char *parameter);
