/* The databases that are known by name. Those parts for Oracle, SQL Server and OpenEdge follow their manuals,
 * and have never been run. */
#include "sources/drivers/odbc_db.h"
#include "sources/drivers/values.h"

static bool is_named(const OdbcType *type, const char *name)
{
    return g_str_equal(type->name, name);
}

/* psqlODBC makes infinity the year 9999, drops BC, writes UUIDs in capitals, and takes money for a double. It
 * describes a numeric of no scale as numeric(28, 6). */
static void adjust_postgres(const OdbcType *type, DbColumn *column)
{
    if (type->type == SQL_NUMERIC && type->size == 28 && type->scale == 6)
        db_column_set_decimal(column, 0, 0);
    if (is_named(type, "timestamptz"))
        column->kind = DB_INSTANT;
    if (is_named(type, "money"))
        *column = (DbColumn){.kind = DB_TEXT, .native = ODBC_RESPELL};
    if (type->type == SQL_TYPE_DATE || type->type == SQL_TYPE_TIME || type->type == SQL_TYPE_TIMESTAMP ||
        type->type == SQL_GUID)
        column->native |= ODBC_RESPELL;
}

static void adjust_mysql(const OdbcType *type, DbColumn *column)
{
    if (is_named(type, "timestamp"))
        column->kind = DB_INSTANT;
    if (is_named(type, "bit"))
        column->can_split = false;
}

/* Its driver spells a real with 15 digits. */
static void adjust_sqlite(const OdbcType *type G_GNUC_UNUSED, DbColumn *column)
{
    column->can_split = column->can_split && (column->kind == DB_INTEGER || column->kind == DB_TEXT);
    column->precision = column->kind == DB_FLOAT ? 0 : column->precision;
    if (column->kind != DB_BINARY)
        column->native |= ODBC_RESPELL;
}

/* Drivers describe a NUMBER of no scale as a float, or as 38 digits with none after the point. A DATE has a
 * time. */
static void adjust_oracle(const OdbcType *type, DbColumn *column)
{
    bool is_unscaled = column->kind == DB_NUMBER && column->precision >= 38 && column->scale == 0;
    if (is_unscaled || (column->kind == DB_FLOAT && !g_str_has_prefix(type->name, "binary"))) {
        db_column_set_decimal(column, 0, 0);
        column->can_split = true;
    }
    if (column->kind == DB_DATE)
        column->kind = DB_TIMESTAMP;
    if (column->kind == DB_TIMESTAMP && strstr(type->name, "time zone"))
        *column = (DbColumn){.kind = DB_INSTANT};
}

static void adjust_sql_server(const OdbcType *type, DbColumn *column)
{
    if (is_named(type, "datetimeoffset"))
        *column = (DbColumn){.kind = DB_INSTANT};
}

static const OdbcProduct PRODUCTS[] = {
    {
        .id = "postgresql",
        .names = {"PostgreSQL"},
        .own_schema = "SELECT current_schema()",
        .options = "UseDeclareFetch=1;Fetch=2000;BoolsAsChar=0;TextAsLongVarchar=0;LFConversion=0",
        .session = {"SET client_encoding = 'UTF8'", "SET TimeZone = 'UTC'", "SET extra_float_digits = 3",
                    "SET standard_conforming_strings = on"},
        .begin = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY",
        .sample = "random()",
        .text_order = ",varchar,text,uuid,",
        .adjust = adjust_postgres,
        .respell = "CAST(@ AS text)",
        .is_narrow = true,
        .dialect.dollar_quotes = true,
    },
    {
        .id = "mysql",
        .names = {"MariaDB", "MySQL"},
        .own_schema = "SELECT DATABASE()",
        .options = "NO_CACHE=1;FORWARDONLY=1;CHARSET=utf8mb4",
        .session =
            {"SET time_zone = '+00:00', net_write_timeout = 86400, sql_select_limit = 18446744073709551615"},
        .isolation = SQL_TXN_REPEATABLE_READ,
        .read_only = "SET SESSION TRANSACTION READ ONLY",
        .sample = "RAND()",
        .unversioned =
            "SELECT 1 FROM information_schema.TABLES JOIN information_schema.ENGINES USING (ENGINE) "
            "WHERE TRANSACTIONS <> 'YES' AND TABLE_SCHEMA NOT IN ('mysql', 'sys', 'information_schema', "
            "'performance_schema') LIMIT 1",
        .text_order = ",varchar,",
        .adjust = adjust_mysql,
        .dialect = {.backslash_escapes = true, .hash_comments = true, .zero_date_is_null = true},
    },
    {
        .id = "sqlite",
        .names = {"SQLite"},
        .options = "StepAPI=1;NoCreat=1;BigInt=1;Timeout=30000",
        .read_only = "PRAGMA query_only = 1",
        .begin = "BEGIN",
        .sample = "(random() & 1073741823) / 1073741824.0",
        .text_order = ",text,varchar,",
        .adjust = adjust_sqlite,
        .respell = "iif(typeof(@) = 'real' AND CAST(@ || '' AS REAL) <> @, printf('%!.17g', @), @)",
        .is_narrow = true,
        .is_untyped = true,
        .keeps_autocommit = true,
    },
    {
        .id = "oracle",
        .names = {"Oracle"},
        .own_schema = "SELECT SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA') FROM DUAL",
        .session =
            {"ALTER SESSION SET TIME_ZONE = '+00:00'",
             "ALTER SESSION SET NLS_NUMERIC_CHARACTERS = '.,' NLS_SORT = BINARY NLS_COMP = BINARY "
             "NLS_DATE_FORMAT = 'YYYY-MM-DD HH24:MI:SS' NLS_TIMESTAMP_FORMAT = 'YYYY-MM-DD HH24:MI:SS.FF'"},
        .begin = "SET TRANSACTION READ ONLY",
        .sample = "DBMS_RANDOM.VALUE",
        .text_order = ",nvarchar2,",
        .adjust = adjust_oracle,
        .sizes_hold = true,
    },
    {
        /* Where snapshots are not allowed, any level above READ COMMITTED would hold the application up. */
        .id = "sqlserver",
        .names = {"SQL Server"},
        .own_schema = "SELECT SCHEMA_NAME()",
        .session = {"SET DATEFORMAT ymd"},
        .before = "IF EXISTS (SELECT 1 FROM sys.databases WHERE database_id = DB_ID() AND "
                  "snapshot_isolation_state = 1) "
                  "SET TRANSACTION ISOLATION LEVEL SNAPSHOT",
        .sample = "RAND(CHECKSUM(NEWID()))",
        .text_order = ",nvarchar,nchar,uniqueidentifier,",
        .adjust = adjust_sql_server,
        .sizes_hold = true,
    },
    {
        /* It has no snapshots, and a higher level would keep a lock on every row that it has read. */
        .id = "openedge",
        .names = {"OpenEdge", "Progress"},
        .isolation = SQL_TXN_READ_COMMITTED,
    },
};

const OdbcProduct *odbc_product_of(const char *name)
{
    static const OdbcProduct OTHER = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(PRODUCTS); i++)
        for (const char *const *part = PRODUCTS[i].names; *part; part++)
            if (strcasestr(name, *part))
                return &PRODUCTS[i];
    return &OTHER;
}
