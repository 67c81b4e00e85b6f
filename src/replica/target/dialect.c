/* The parts for Oracle and SQL Server have never been run. */
#include "replica/target/dialect.h"

#include "replica/target/target.h"

const char *const target_dialects[] = {"postgresql", "mysql", "sqlite", "oracle", "sqlserver", NULL};

#define ON_CONFLICT " ON CONFLICT ($1) DO UPDATE SET $2"
#define WANTED "(SELECT $3 AS daybook_image, count(*) AS daybook_count FROM $2 GROUP BY 1) daybook_wanted"
#define NTH "daybook_count, row_number() OVER (PARTITION BY daybook_image) AS daybook_nth"

static const TargetDialect POSTGRESQL = {
    .product = PRODUCT_POSTGRESQL,
    .name = "postgresql",
    .title = "PostgreSQL",
    .quote = {'"', '"'},
    .types = {.boolean = "boolean",
              .integers = {"smallint", "integer", "bigint"},
              .single = "real",
              .real = "double precision",
              .date = "date",
              .timestamp = "timestamp",
              .instant = "timestamptz",
              .decimal = "numeric($1,$2)",
              .most_digits = 1000,
              .most_scale = 1000,
              .unscaled = "numeric",
              .text = {"varchar($1)", "text", 10485760},
              .binary = {.open = "bytea"},
              .never_kept = "^(small|big)?serial|^reg"},
    .longest_name = 63,
    .bad_column = "^(tableoid|[xc]min|[xc]max|ctid)\\z",
    .has_nonfinite = true,
    .has_any_year = true,
    .lacks_nul = true,
    .session = {"SELECT set_config(name, value, false) FROM (VALUES ('statement_timeout', '0'),"
                " ('standard_conforming_strings', 'on'), ('lc_monetary', 'C'), ('temp_buffers', '64MB'),"
                " ('default_transaction_isolation', 'read committed'), ('array_nulls', 'on'),"
                " ('xmloption', 'content'), ('work_mem', '32MB'), ('synchronous_commit',"
                " replace(current_setting('synchronous_commit'), 'off', 'on'))) wanted (name, value)"},
    .begin = "BEGIN",
    .has = "SELECT 1 WHERE to_regclass($1) IS NOT NULL",
    .create_schema = "CREATE SCHEMA IF NOT EXISTS $1",
    .adds_key_later = true,
    .add_column = "ALTER TABLE $1 ADD COLUMN $2 $3",
    .alter_column = "ALTER TABLE $1 ALTER COLUMN $2 TYPE $3",
    .rename = "ALTER TABLE $1 RENAME TO $2",
    .upsert = ON_CONFLICT,
    .assignment = "$1 = excluded.$1",
    /* A commit empties the stage in place, which leaves nothing dead in the catalogue. */
    .staging =
        {.create = "CREATE TEMPORARY TABLE IF NOT EXISTS $1 ON COMMIT DELETE ROWS AS SELECT $2 FROM $3"
                   " WITH NO DATA",
         .clear = "TRUNCATE $1",
         .image = "ROW($1)::text COLLATE \"C\"",
         .cell = "$1",
         .separator = ", ",
         .remove =
             {"DELETE FROM $1 t USING (SELECT k.tableoid AS part, k.ctid AS place, " NTH
              " FROM $1 k JOIN " WANTED " ON $3 = daybook_image WHERE $4) found"
              " WHERE daybook_nth <= daybook_count AND t.ctid = found.place AND t.tableoid = found.part"}},
};

static const TargetDialect MYSQL = {
    .product = PRODUCT_MYSQL,
    .name = "mysql",
    .title = "MySQL",
    .quote = {'`', '`'},
    .types = {.boolean = "boolean",
              .integers = {"smallint", "int", "bigint"},
              .single = "float",
              .real = "double",
              .date = "date",
              .timestamp = "datetime(6)",
              .instant = "datetime(6)", /* a timestamp ends in 2038 */
              .decimal = "decimal($1,$2)",
              .most_digits = 65,
              .most_scale = 30,
              .unscaled = "decimal(65,30)",
              .unscaled_digits = 65,
              .unscaled_scale = 30,
              .text = {"varchar($1)", "longtext", 16000, 4},
              .binary = {"varbinary($1)", "longblob", 64000, 1},
              .key_bytes = 3072,
              .row_bytes = 65535},
    .longest_name = 64,
    .counts_characters = true,
    .ignores_case = true,
    .bad_name = " \\z|[^\\x{1}-\\x{ffff}]",
    .session = {"SET sql_mode = 'STRICT_ALL_TABLES,ALLOW_INVALID_DATES,NO_AUTO_VALUE_ON_ZERO,"
                "NO_ENGINE_SUBSTITUTION', sql_notes = 1, sql_safe_updates = 0, sql_big_selects = 1"
                " /*M! , max_statement_time = 0 */"},
    .begin = "START TRANSACTION",
    .create_schema = "CREATE DATABASE IF NOT EXISTS $1",
    /* MySQL reads only the first comment, and MariaDB only the second. */
    .table_options = " ENGINE=InnoDB ROW_FORMAT=DYNAMIC CHARACTER SET utf8mb4"
                     " /*!80017 COLLATE utf8mb4_0900_bin */ /*M! COLLATE utf8mb4_nopad_bin */",
    .add_column = "ALTER TABLE $1 ADD COLUMN $2 $3 NULL",
    .alter_column = "ALTER TABLE $1 MODIFY COLUMN $2 $3 $4",
    .upsert = " ON DUPLICATE KEY UPDATE $2",
    .assignment = "$1 = VALUES($1)",
    /* Nothing tells equal rows apart, so all of them go, and those that were to stay come back. */
    .staging =
        {.create = "CREATE TEMPORARY TABLE IF NOT EXISTS $1 ENGINE=InnoDB AS SELECT $2 FROM $3 LIMIT 0",
         .clear = "DELETE FROM $1",
         .image = "UNHEX(SHA2(CONCAT($1), 256))",
         .cell = "IFNULL(SHA2($1, 256), 'N')",
         .float_cell = "IFNULL(SHA2($1 + 0e0, 256), 'N')",
         .separator = ", ",
         .remove = {"CREATE TEMPORARY TABLE daybook_gone (daybook_image binary(32) PRIMARY KEY,"
                    " daybook_count bigint) ENGINE=InnoDB AS SELECT * FROM " WANTED,
                    "CREATE TEMPORARY TABLE daybook_kept ENGINE=InnoDB AS SELECT $5 FROM (SELECT $5, " NTH
                    " FROM $1 STRAIGHT_JOIN daybook_gone ON daybook_image = $3 WHERE $4) daybook_found"
                    " WHERE daybook_nth > daybook_count",
                    "DELETE $1 FROM $1 STRAIGHT_JOIN daybook_gone ON daybook_image = $3 WHERE $4",
                    "INSERT INTO $1 ($5) SELECT $5 FROM daybook_kept",
                    "DROP TEMPORARY TABLE daybook_gone, daybook_kept"}},
};

/* A column that is declared as a decimal would make a double of its values. */
static const TargetDialect SQLITE = {
    .product = PRODUCT_SQLITE,
    .name = "sqlite",
    .title = "SQLite",
    .quote = {'"', '"'},
    .types = {.boolean = "BOOLEAN",
              .integers = {"INTEGER", "INTEGER", "INTEGER"},
              .single = "REAL",
              .real = "REAL",
              .date = "DATE",
              .timestamp = "TIMESTAMP",
              .instant = "INSTANT",
              .unscaled = "TEXT",
              .text.open = "TEXT",
              .binary.open = "BLOB",
              .never_kept = "^(any)?\\z"},
    .ignores_case = true,
    .has_no_schemas = true,
    .has_nonfinite = true,
    .has_any_year = true,
    /* The older way of renaming leaves views alone, so that they find the table that takes a name. */
    .session = {"PRAGMA journal_mode = WAL", "PRAGMA synchronous = FULL", "PRAGMA legacy_alter_table = ON",
                "PRAGMA cache_size = -32768", "PRAGMA journal_size_limit = 67108864"},
    .begin = "BEGIN IMMEDIATE",
    .add_column = "ALTER TABLE $1 ADD COLUMN $2 $3",
    .rename = "ALTER TABLE $1 RENAME TO $2",
    .upsert = ON_CONFLICT,
    .assignment = "$1 = excluded.$1",
    .staging =
        {.create = "CREATE TEMPORARY TABLE IF NOT EXISTS $1 AS SELECT $2 FROM $3 LIMIT 0",
         .clear = "DELETE FROM $1",
         .image = "($1)",
         .cell = "iif(typeof($1) = 'text', 'T' || hex($1), quote($1))",
         .separator = " || ',' || ",
         .remove = {"DELETE FROM $1 WHERE _rowid_ IN (SELECT place FROM (SELECT $1._rowid_ AS place, " NTH
                    " FROM $1 CROSS JOIN " WANTED " ON daybook_image = $3 WHERE $4)"
                    " WHERE daybook_nth <= daybook_count)"}},
};

static const TargetDialect ORACLE = {
    .product = PRODUCT_ORACLE,
    .name = "oracle",
    .title = "Oracle",
    .quote = {'"', '"'},
    .types = {.boolean = "NUMBER(1)",
              .integers = {"NUMBER(5)", "NUMBER(10)", "NUMBER(19)"},
              .single = "BINARY_FLOAT",
              .real = "BINARY_DOUBLE",
              .date = "DATE",
              .timestamp = "TIMESTAMP(6)",
              .instant = "TIMESTAMP(6)", /* one with a zone cannot be in a key */
              .decimal = "NUMBER($1,$2)",
              .most_digits = 38,
              .most_scale = 38,
              .unscaled = "NUMBER",
              .unscaled_digits = 38,
              .unscaled_scale = -1,
              .text = {"VARCHAR2($1 CHAR)", "CLOB", 1000, 4},
              .binary = {"RAW($1)", "BLOB", 2000, 1},
              .key_bytes = 6000,
              .never_kept = "^long"},
    .longest_name = 128,
    .bad_name = "\"",
    .bad_column = "^ROWID\\z",
    .has_nonfinite = true,
    .lacks_empty = true,
    .add_column = "ALTER TABLE $1 ADD ($2 $3)",
    .alter_column = "ALTER TABLE $1 MODIFY ($2 $3)",
    .same_string = "DBMS_LOB.COMPARE($1, ?) = 0",
};

#define BINARY_ORDER " COLLATE Latin1_General_100_BIN2"

static const TargetDialect SQLSERVER = {
    .product = PRODUCT_SQLSERVER,
    .name = "sqlserver",
    .title = "SQL Server",
    .quote = {'[', ']'},
    .types = {.boolean = "bit",
              .integers = {"smallint", "int", "bigint"},
              .single = "real",
              .real = "float(53)",
              .date = "date",
              .timestamp = "datetime2(6)",
              .instant = "datetimeoffset(6)",
              .decimal = "decimal($1,$2)",
              .most_digits = 38,
              .most_scale = 38,
              .unscaled = "decimal(38,16)",
              .unscaled_digits = 38,
              .unscaled_scale = 16,
              .text = {"nvarchar($1)" BINARY_ORDER, "nvarchar(max)" BINARY_ORDER, 2000, 4},
              .binary = {"varbinary($1)", "varbinary(max)", 8000, 1},
              .text_units = 2,
              .key_bytes = 900,
              /* Text that is not Unicode would take the code page of the target. */
              .never_kept = "^(timestamp|rowversion|n?text|image|n?(var)?char)|identity"},
    .longest_name = 128,
    .counts_characters = true,
    .ignores_case = true,
    .pads_text = true,
    .session = {"SET ANSI_WARNINGS ON", "SET ANSI_PADDING ON", "SET XACT_ABORT ON", "SET NOCOUNT OFF"},
    .create_schema = "CREATE SCHEMA $1",
    .add_column = "ALTER TABLE $1 ADD $2 $3 NULL",
    .alter_column = "ALTER TABLE $1 ALTER COLUMN $2 $3 $4",
    .same_string = "CAST($1 AS varbinary(max)) = CAST(? AS varbinary(max))",
};

static const TargetDialect STANDARD = {
    .product = PRODUCT_OTHER,
    .name = "other",
    .title = "the target",
    .quote = {'"', '"'},
    .types = {.boolean = "SMALLINT",
              .integers = {"SMALLINT", "INTEGER", "BIGINT"},
              .single = "REAL",
              .real = "DOUBLE PRECISION",
              .date = "DATE",
              .timestamp = "TIMESTAMP",
              .instant = "TIMESTAMP",
              .decimal = "DECIMAL($1,$2)",
              .most_digits = 31,
              .most_scale = 31,
              .unscaled = "DECIMAL(31,10)",
              .unscaled_digits = 31,
              .unscaled_scale = 10,
              .text = {"VARCHAR($1)", "CLOB", 1000, 4},
              .binary = {"VARBINARY($1)", "BLOB", 2000, 1},
              .key_bytes = 1000,
              .never_kept = ""},
    .ignores_case = true,
    .pads_text = true,
    .create_schema = "CREATE SCHEMA $1",
    .add_column = "ALTER TABLE $1 ADD $2 $3",
    .alter_column = "ALTER TABLE $1 ALTER COLUMN $2 SET DATA TYPE $3",
};

const TargetDialect *target_dialect_of(const char *product)
{
    static const TargetDialect *const known[] = {&POSTGRESQL, &MYSQL, &SQLITE, &ORACLE, &SQLSERVER};
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        if (g_str_equal(known[i]->name, product))
            return known[i];
    return &STANDARD;
}

void pattern_append(GString *out, const char *pattern, const char *const *values)
{
    for (const char *at = pattern; *at; at++) {
        if (*at == '$')
            g_string_append(out, values[*++at - '1']);
        else
            g_string_append_c(out, *at);
    }
}

char *pattern_fill(const char *pattern, const char *const *values)
{
    GString *out = g_string_new(NULL);
    pattern_append(out, pattern, values);
    return g_string_free(out, false);
}
