/* The SQL that hashes rows. In each template, @ stands for the column and $ for a seed of its own. */
#include "replica/reconcile/hashing.h"

#include "sources/driver.h"

#include <stdlib.h>
#include <xxhash.h>

typedef struct {
    DbSql *sql;
    const Hashing *hashing;
    Side side;
    const Db *db;
} HashWriter;

static void add_template(const HashWriter *writer, guint at, const char *template)
{
    const DbColumn *column = COLUMN_PAIR(writer->hashing->pairing, at)->column[writer->side];
    bool needs_utc = column->kind == DB_INSTANT && writer->sql->is_users && writer->db->driver->add_in_utc;
    for (const char *next = template; *next; next++) {
        if (*next == '@' && needs_utc)
            writer->db->driver->add_in_utc(writer->sql, writer->db, column->name);
        else if (*next == '@')
            db_sql_add_name(writer->sql, writer->db, column->name);
        else if (*next == '$')
            g_string_append_printf(writer->sql->text, "%" G_GUINT64_FORMAT,
                                   XXH3_64bits_withSeed("", 0, at) >> 1);
        else
            g_string_append_c(writer->sql->text, *next);
    }
}

static const char *postgres_canonical(const ColumnPair *pair, Side side)
{
    switch (pair->column[side]->kind) {
    case DB_TEXT:
        return pair->likeness == LIKE_PADDED ? "rtrim(@::text)"
               : pair->likeness == LIKE_BYTES
                   ? "(chr(92) || 'x' || encode(convert_to(@::text, 'UTF8'), 'hex'))"
                   : "@::text";
    case DB_BINARY:
        return "(chr(92) || 'x' || encode(@, 'hex'))";
    case DB_BOOLEAN:
        return "@::int::text";
    case DB_DECIMAL:
    case DB_NUMBER:
        return "trim_scale(@::numeric)::text";
    case DB_FLOAT:
        return "(CASE WHEN abs(@) < 'Infinity' THEN @::float8::text::numeric::text ELSE @::text END)";
    case DB_DATE:
        return pair->likeness == LIKE_MOMENT ? "@::timestamp::text" : "@::text";
    case DB_INSTANT:
        return "(@ AT TIME ZONE 'UTC')::text";
    default:
        return "@::text";
    }
}

/* NULL if the type has no hash that is faster than that of its text. None of the types' own can be taken as
 * it is: those of bigint and timestamp fold 64 bits into 32, and that of numeric leaves out the sign and adds
 * the exponent unmixed. A seed, however, is mixed in whole. */
static const char *postgres_own_hash(DbKind kind)
{
    switch (kind) {
    case DB_BOOLEAN:
        return "hashint4extended(@::int, $)";
    case DB_INTEGER:
        return "hashint4extended(0, @::int8 # $)";
    case DB_DECIMAL:
        return "hashint4extended((@ < 0)::int, hash_numeric_extended(@, $))";
    case DB_FLOAT:
        return "hashfloat8extended(@, $)";
    case DB_DATE:
        return "hashint4extended(CASE WHEN isfinite(@) THEN @ - date '2000-01-01' WHEN @ > '2000-01-01'"
               " THEN 2147483647 ELSE -2147483647 END, $)";
    case DB_TIMESTAMP:
        return "hashfloat8extended(date_part('epoch', @), timestamp_hash_extended(@, $))";
    case DB_INSTANT:
        return "hashfloat8extended(date_part('epoch', @), timestamp_hash_extended(@ AT TIME ZONE 'UTC', $))";
    default:
        return NULL;
    }
}

/* Each column is hashed with a seed of its own, so no two can cancel. Without the last mix, two rows that
 * swap a value could keep their sum. */
static void add_postgres_native(const HashWriter *writer, guint count)
{
    db_sql_add(writer->sql, "hashint4extended(0, ");
    for (guint i = 0; i < count; i++) {
        const ColumnPair *pair = COLUMN_PAIR(writer->hashing->pairing, i);
        DbKind kind = pair->column[SIDE_SOURCE]->kind;
        const char *own = kind == pair->column[SIDE_TARGET]->kind ? postgres_own_hash(kind) : NULL;
        g_autofree char *of_text =
            g_strdup_printf("hashtextextended(%s COLLATE \"C\", $)", postgres_canonical(pair, writer->side));
        db_sql_add(writer->sql, i ? " # coalesce(" : "coalesce(");
        add_template(writer, i, own ? own : of_text);
        add_template(writer, i, ", -$)");
    }
    db_sql_add(writer->sql, ")");
}

static void add_postgres_portable(const HashWriter *writer, guint count)
{
    db_sql_add(writer->sql, "('x' || encode(sha256(convert_to(array_to_string(ARRAY[");
    for (guint i = 0; i < count; i++) {
        const ColumnPair *pair = COLUMN_PAIR(writer->hashing->pairing, i);
        const char *text = postgres_canonical(pair, writer->side);
        g_autofree char *cell =
            pair->has_text ? g_strdup_printf("length(%s)::text || ':' || %s COLLATE \"C\"", text, text)
                           : g_strdup(text);
        db_sql_add(writer->sql, i ? ", " : "");
        add_template(writer, i, cell);
    }
    db_sql_add(writer->sql, "], ',', 'N'), 'UTF8')), 'hex'))::bit(60)::int8");
}

#define MYSQL_TRIMMED(text) "TRIM(TRAILING '.' FROM TRIM(TRAILING '0' FROM " text "))"
#define MYSQL_MOMENT MYSQL_TRIMMED("DATE_FORMAT(@, '%Y-%m-%d %H:%i:%s.%f')")
#define MYSQL_HEX(bytes) "CONCAT(CHAR(92 USING utf8mb4), 'x', LOWER(HEX(" bytes ")))"

static char *mysql_text(const ColumnPair *pair, Side side)
{
    const char *declared = pair->detail[side]->declared;
    if (g_str_has_prefix(declared, "bit("))
        return g_strdup_printf("LPAD(BIN(@ + 0), %ld, '0')", strtol(declared + strlen("bit("), NULL, 10));
    return g_strdup(pair->likeness == LIKE_PADDED  ? "RTRIM(CONVERT(@ USING utf8mb4))"
                    : pair->likeness == LIKE_BYTES ? MYSQL_HEX("CONVERT(@ USING utf8mb4)")
                                                   : "CONVERT(@ USING utf8mb4)");
}

/* Adding 0 drops a ZEROFILL. A FLOAT is spelled with six digits until it becomes a DOUBLE. */
static char *mysql_canonical(const ColumnPair *pair, Side side)
{
    const DbColumn *column = pair->column[side];
    switch (column->kind) {
    case DB_TEXT:
        return mysql_text(pair, side);
    case DB_BINARY:
        return g_strdup(MYSQL_HEX("@"));
    case DB_FLOAT:
        return g_strdup("@ + 0e0");
    case DB_DATE:
        return g_strdup(pair->likeness == LIKE_MOMENT ? MYSQL_MOMENT : "@");
    case DB_TIMESTAMP:
    case DB_INSTANT:
        return g_strdup(MYSQL_MOMENT);
    default:
        return g_strdup(column->scale ? MYSQL_TRIMMED("@ + 0") : "@ + 0");
    }
}

/* A form that passes max_allowed_packet is NULL, and `otherwise` takes its place. */
static void add_mysql(const HashWriter *writer, guint count, const char *otherwise)
{
    db_sql_add(writer->sql, "CAST(CONV(LEFT(SHA2(IFNULL(CONCAT(_binary ''");
    for (guint i = 0; i < count; i++) {
        const ColumnPair *pair = COLUMN_PAIR(writer->hashing->pairing, i);
        g_autofree char *text = mysql_canonical(pair, writer->side);
        g_autofree char *cell =
            pair->has_text
                ? g_strdup_printf("IF(@ <=> NULL, 'N', CONCAT(CHAR_LENGTH(%s), ':', CAST(%s AS BINARY)))",
                                  text, text)
                : g_strdup_printf("IFNULL(CAST(%s AS BINARY), 'N')", text);
        db_sql_add(writer->sql, i ? ", ',', " : ", ");
        add_template(writer, i, cell);
    }
    g_string_append_printf(writer->sql->text, "), %s), 256), 15), 16, 10) AS UNSIGNED)", otherwise);
}

static void add_hash(const HashWriter *writer, guint count, const char *otherwise)
{
    if (writer->hashing->hasher[writer->side] == HASHER_MYSQL)
        add_mysql(writer, count, otherwise);
    else if (writer->hashing->is_native)
        add_postgres_native(writer, count);
    else
        add_postgres_portable(writer, count);
}

void hashing_add_bucket(DbSql *sql, const Hashing *hashing, Side side, const Db *db, unsigned bits)
{
    const HashWriter writer = {sql, hashing, side, db};
    db_sql_add(sql, "(");
    if (hashing_has_plain_key(hashing)) {
        add_template(&writer, 0, "coalesce(abs(@ % ");
        g_string_append_printf(sql->text, "%d), 0)", BUCKET_PRIME);
    } else {
        add_hash(&writer, hashing->pairing->n_key, "''");
    }
    g_string_append_printf(sql->text, " & %u)", (1U << bits) - 1);
}

void hashing_add_sum(DbSql *sql, const Hashing *hashing, Side side, const Db *db)
{
    db_sql_add(sql, "CAST(sum(");
    /* A row that cannot be hashed must not look equal to any. */
    add_hash(&(HashWriter){sql, hashing, side, db}, hashing->pairing->pairs->len, "CONCAT(UUID())");
    db_sql_add(sql, hashing->hasher[side] == HASHER_MYSQL ? ") AS CHAR)" : ") AS text)");
}
