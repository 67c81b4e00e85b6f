/* How a CatalogueQuestion is answered through ODBC's standard calls. Where a database has catalogues and no
 * schemas, a catalogue stands for the schema. */
#include "sources/drivers/odbc_db.h"

/* The columns of the calls' results. The first three are common to all. */
enum {
    CATALOGUE,
    SCHEMA,
    TABLE
};
enum {
    COLUMN_NAME = 3,
    DATA_TYPE,
    TYPE_NAME,
    COLUMN_SIZE,
    DECIMALS = 8,
    NULLABLE = 10
};

#define OWN_SCHEMAS "^(information_schema|performance_schema|pg_catalog|mysql|sys|system|sysprogress)$"

typedef struct {
    OdbcStatement *statement;
    bool has_schemas, has_catalogues;
    const char *schema, *table; /* that are asked about, or NULL */
    GPtrArray *answers;
} Asking;

/* The arguments that name the table in every call. */
#define NAME_OR_NULL(name) (SQLCHAR *)(name), (name) ? SQL_NTS : 0
#define THE_TABLE(asking)                                                                                    \
    (asking)->statement->handle, NAME_OR_NULL((asking)->has_catalogues ? (asking)->schema : NULL),           \
        NAME_OR_NULL((asking)->has_schemas ? (asking)->schema : NULL), NAME_OR_NULL((asking)->table)

static int64_t number_in(char *const *row, size_t column)
{
    return g_ascii_strtoll(row[column], NULL, 10);
}

static char *const *row_at(const GPtrArray *rows, guint index)
{
    return (char *const *)((const GPtrArray *)rows->pdata[index])->pdata;
}

static const char *schema_in(const Asking *asking, char *const *row)
{
    return asking->has_schemas ? row[SCHEMA] : asking->has_catalogues ? row[CATALOGUE] : NULL;
}

static void answer(Asking *asking, guint at, const char *const *cells, size_t count)
{
    GPtrArray *row = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(row, g_strdup(cells[i]));
    g_ptr_array_insert(asking->answers, (gint)MIN(at, asking->answers->len), row);
}

/* Some calls take a name as a pattern, in which _ is any character. */
static GPtrArray *rows_about(const Asking *asking, SQLRETURN status, GError **error)
{
    if (!odbc_statement_check(asking->statement, status, error))
        return NULL;
    GPtrArray *rows = odbc_catalogue_rows(asking->statement, status);
    bool ignores_case = asking->statement->odbc->product->is_untyped;
    for (guint i = rows->len; asking->table && i--;) {
        char *const *row = row_at(rows, i);
        const char *schema = schema_in(asking, row);
        if ((ignores_case ? g_ascii_strcasecmp : strcmp)(row[TABLE], asking->table) != 0 ||
            (asking->schema && schema && *schema && !g_str_equal(schema, asking->schema)))
            g_ptr_array_remove_index(rows, i);
    }
    return rows;
}

static bool answer_tables(Asking *asking, const char *own_schema, GError **error)
{
    const char *catalogue = asking->has_catalogues ? asking->schema : NULL;
    const char *schema = !asking->has_schemas ? NULL : asking->schema ? asking->schema : "%";
    g_autoptr(GPtrArray) rows =
        rows_about(asking,
                   SQLTables(asking->statement->handle, NAME_OR_NULL(catalogue), NAME_OR_NULL(schema),
                             NAME_OR_NULL(asking->table ? asking->table : "%"),
                             NAME_OR_NULL(asking->table ? NULL : "TABLE")),
                   error);
    for (guint i = 0; rows && i < rows->len; i++) {
        const char *found = schema_in(asking, row_at(rows, i)), *table = row_at(rows, i)[TABLE];
        bool is_default = !found || g_ascii_strcasecmp(found, own_schema) == 0;
        if (asking->table)
            answer(asking, is_default ? 0 : G_MAXUINT, (const char *[]){found, table, "0"}, 3);
        else if (found ? !g_regex_match_simple(OWN_SCHEMAS, found, G_REGEX_CASELESS, 0)
                       : !g_str_has_prefix(table, "sqlite_"))
            answer(asking, G_MAXUINT, (const char *[]){found, table, is_default ? "1" : "0"}, 3);
    }
    return rows != NULL;
}

static int64_t length_in(char *const *row, bool is_untyped)
{
    static const struct {
        int type, bits;
    } INTEGERS[] = {{SQL_TINYINT, 8}, {SQL_SMALLINT, 16}, {SQL_INTEGER, 32}, {SQL_BIGINT, 64}};
    int64_t type = number_in(row, DATA_TYPE);
    /* SQL Server's tinyint has no sign, and does not say so. */
    bool has_no_sign = type == SQL_TINYINT || strcasestr(row[TYPE_NAME], "unsigned");
    for (size_t i = 0; i < G_N_ELEMENTS(INTEGERS); i++)
        if (INTEGERS[i].type == type)
            return is_untyped ? 64 : INTEGERS[i].bits + has_no_sign;
    bool is_bounded = g_regex_match_simple("^(n?(var)?char2?|bpchar|character.*|(var)?binary|raw)$",
                                           row[TYPE_NAME], G_REGEX_CASELESS, 0);
    return is_bounded && !is_untyped ? MAX(number_in(row, COLUMN_SIZE), 0) : 0;
}

static char *declared_in(char *const *row, int64_t length, bool is_untyped)
{
    int64_t type = number_in(row, DATA_TYPE);
    bool is_integer =
        type == SQL_TINYINT || type == SQL_SMALLINT || type == SQL_INTEGER || type == SQL_BIGINT;
    if (is_untyped || is_integer || strchr(row[TYPE_NAME], '('))
        return g_strdup(row[TYPE_NAME]);
    if (type == SQL_DECIMAL || type == SQL_NUMERIC)
        return g_strdup_printf("%s(%s,%d)", row[TYPE_NAME], row[COLUMN_SIZE], (int)number_in(row, DECIMALS));
    if (type == SQL_TYPE_TIMESTAMP || type == SQL_TYPE_TIME)
        return g_strdup_printf("%s(%d)", row[TYPE_NAME], (int)number_in(row, DECIMALS));
    return length ? g_strdup_printf("%s(%s)", row[TYPE_NAME], row[COLUMN_SIZE]) : g_strdup(row[TYPE_NAME]);
}

static bool answer_columns(Asking *asking, GError **error)
{
    bool is_untyped = asking->statement->odbc->product->is_untyped;
    g_autoptr(GPtrArray) rows = rows_about(asking, SQLColumns(THE_TABLE(asking), NAME_OR_NULL("%")), error);
    for (guint i = 0; rows && i < rows->len; i++) {
        char *const *row = row_at(rows, i);
        int64_t length = length_in(row, is_untyped);
        g_autofree char *declared = declared_in(row, length, is_untyped);
        g_autofree char *spelled = g_strdup_printf("%" G_GINT64_FORMAT, length);
        const char *required = g_str_equal(row[NULLABLE], "0") ? "1" : "0";
        answer(asking, G_MAXUINT,
               (const char *[]){row[COLUMN_NAME], declared, "0", spelled, required, "0", "0"}, 7);
    }
    return rows != NULL;
}

static int compare_key_rows(const void *a, const void *b)
{
    const GPtrArray *x = *(const GPtrArray *const *)a, *y = *(const GPtrArray *const *)b;
    return (int)(number_in((char **)x->pdata, ODBC_KEY_POSITION) -
                 number_in((char **)y->pdata, ODBC_KEY_POSITION));
}

static bool answer_keys(Asking *asking, GError **error)
{
    g_autoptr(GPtrArray) key = rows_about(asking, SQLPrimaryKeys(THE_TABLE(asking)), error);
    if (!key)
        return false;
    g_ptr_array_sort(key, compare_key_rows);
    for (guint i = 0; i < key->len; i++)
        answer(asking, G_MAXUINT, (const char *[]){"", row_at(key, i)[ODBC_KEY_COLUMN], "1"}, 3);
    if (key->len)
        return true;
    g_autoptr(GPtrArray) indexes =
        rows_about(asking, SQLStatistics(THE_TABLE(asking), SQL_INDEX_UNIQUE, SQL_QUICK), error);
    for (guint i = 0; indexes && i < indexes->len; i++) {
        char *const *row = row_at(indexes, i);
        if (number_in(row, ODBC_INDEX_TYPE) != SQL_TABLE_STAT && !number_in(row, ODBC_NON_UNIQUE) &&
            !*row[ODBC_INDEX_FILTER])
            answer(asking, G_MAXUINT, (const char *[]){row[ODBC_INDEX_NAME], row[ODBC_INDEX_COLUMN], "0"}, 3);
    }
    return indexes != NULL;
}

/* The schema in which a bare name is looked for. The standard has it named after the user. */
static char *own_schema_of(OdbcDb *odbc, GError **error)
{
    char user[256] = "";
    if (!odbc->product->own_schema) {
        SQLGetInfo(odbc->connection, SQL_USER_NAME, user, sizeof user, NULL);
        return g_strdup(user);
    }
    g_autoptr(GPtrArray) rows = db_ask_text(&odbc->db, odbc->product->own_schema, error);
    return rows ? g_strdup(DB_ANSWER(rows, 0, 0) ? DB_ANSWER(rows, 0, 0) : "") : NULL;
}

GPtrArray *odbc_db_ask_catalogue(Db *db, CatalogueQuestion question, const char *schema, const char *table,
                                 GError **error)
{
    OdbcDb *odbc = (OdbcDb *)db;
    bool is_of_tables = question == ASK_TABLES || question == ASK_TABLE;
    g_autofree char *own_schema = is_of_tables && !schema ? own_schema_of(odbc, error) : g_strdup("");
    g_autoptr(OdbcStatement) statement = own_schema ? odbc_statement_new(db, error) : NULL;
    if (!statement)
        return NULL;
    SQLUINTEGER schemas = 0, catalogues = 0;
    if (!odbc->product->is_untyped) {
        SQLGetInfo(odbc->connection, SQL_SCHEMA_USAGE, &schemas, sizeof schemas, NULL);
        SQLGetInfo(odbc->connection, SQL_CATALOG_USAGE, &catalogues, sizeof catalogues, NULL);
    }
    g_autoptr(GPtrArray) answers = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    Asking asking = {statement, schemas, !schemas && catalogues, schema, table, answers};
    bool is_answered = is_of_tables              ? answer_tables(&asking, own_schema, error)
                       : question == ASK_COLUMNS ? answer_columns(&asking, error)
                                                 : answer_keys(&asking, error);
    return is_answered ? g_steal_pointer(&answers) : NULL;
}
