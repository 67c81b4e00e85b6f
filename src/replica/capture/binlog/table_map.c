#include "replica/capture/binlog/table_map.h"

/* The optional fields. */
enum {
    FIELD_SIGNS = 1,
    FIELD_USUAL_COLLATION = 2,
    FIELD_COLLATIONS = 3,
    FIELD_NAMES = 4,
    FIELD_SET_LABELS = 5,
    FIELD_ENUM_LABELS = 6,
    FIELD_USUAL_LABEL_COLLATION = 10,
    FIELD_LABEL_COLLATIONS = 11,
    FIELD_KINDS,
};

static void map_column_clear(void *data)
{
    MapColumn *column = data;
    g_free(column->name);
    g_clear_pointer(&column->labels, g_ptr_array_unref);
}

/* The first byte is the true type, with two of its bits flipped to hold the top of a length above 255. */
static void read_string_details(MapColumn *column, Bytes *details)
{
    unsigned first = bytes_byte(details);
    column->type = first | 0x30;
    column->size = (~first & 0x30) << 4 | bytes_byte(details);
}

/* False for a type whose values cannot be measured. */
static bool read_details(MapColumn *column, Bytes *details)
{
    switch (column->type) {
    case MYSQL_TYPE_TINY:
    case MYSQL_TYPE_SHORT:
    case MYSQL_TYPE_INT24:
    case MYSQL_TYPE_LONG:
    case MYSQL_TYPE_LONGLONG:
    case MYSQL_TYPE_YEAR:
    case MYSQL_TYPE_DATE:
        return true;
    case MYSQL_TYPE_FLOAT:
    case MYSQL_TYPE_DOUBLE:
    case MYSQL_TYPE_BLOB:
    case MYSQL_TYPE_GEOMETRY:
    case MYSQL_TYPE_JSON:
    case BINLOG_COMPRESSED_BLOB:
    case BINLOG_VECTOR:
        column->size = bytes_byte(details);
        return column->size <= 8;
    case MYSQL_TYPE_TIME2:
    case MYSQL_TYPE_DATETIME2:
    case MYSQL_TYPE_TIMESTAMP2:
        column->scale = bytes_byte(details);
        return column->scale <= 6;
    case MYSQL_TYPE_NEWDECIMAL:
        column->size = bytes_byte(details);
        column->scale = bytes_byte(details);
        return true;
    case MYSQL_TYPE_BIT:
        column->size = bytes_byte(details);
        column->size += 8 * bytes_byte(details);
        return column->size <= 64;
    case MYSQL_TYPE_VARCHAR:
    case BINLOG_COMPRESSED_VARCHAR:
        column->size = (unsigned)bytes_little(details, 2);
        return true;
    case MYSQL_TYPE_STRING:
        read_string_details(column, details);
        return column->type == MYSQL_TYPE_STRING ||
               ((column->type == MYSQL_TYPE_ENUM || column->type == MYSQL_TYPE_SET) && column->size <= 8);
    default:
        return false;
    }
}

static bool has_sign(unsigned type)
{
    return (type >= MYSQL_TYPE_TINY && type <= MYSQL_TYPE_DOUBLE) || type == MYSQL_TYPE_LONGLONG ||
           type == MYSQL_TYPE_INT24 || type == MYSQL_TYPE_YEAR || type == MYSQL_TYPE_NEWDECIMAL;
}

static bool has_characters(unsigned type, bool is_mariadb)
{
    return type == MYSQL_TYPE_STRING || type == MYSQL_TYPE_VARCHAR || type == MYSQL_TYPE_BLOB ||
           type == BINLOG_COMPRESSED_BLOB || type == BINLOG_COMPRESSED_VARCHAR || type == BINLOG_VECTOR ||
           (type == MYSQL_TYPE_GEOMETRY && is_mariadb);
}

static bool has_labels(unsigned type)
{
    return type == MYSQL_TYPE_ENUM || type == MYSQL_TYPE_SET;
}

static bool read_signs(GArray *map, Bytes signs)
{
    size_t count = 0;
    for (guint i = 0; i < map->len; i++)
        if (has_sign(MAP_COLUMN(map, i)->type))
            MAP_COLUMN(map, i)->is_unsigned = bytes_bit(signs, count++ ^ 7); /* the high bit is first */
    return signs.left == (count + 7) / 8;
}

/* Either one for each of the columns, or the usual one and then those that differ from it. */
static bool read_collations(const GPtrArray *columns, Bytes each, Bytes usual)
{
    bool has_usual = usual.left;
    unsigned collation = has_usual ? (unsigned)bytes_packed(&usual) : 0;
    for (guint i = 0; i < columns->len; i++)
        ((MapColumn *)columns->pdata[i])->collation = has_usual ? collation : (unsigned)bytes_packed(&each);
    while (usual.left) {
        uint64_t index = bytes_packed(&usual);
        if (index >= columns->len)
            return false;
        ((MapColumn *)columns->pdata[index])->collation = (unsigned)bytes_packed(&usual);
    }
    return !usual.is_bad && !each.is_bad && !each.left;
}

static bool read_all_collations(GArray *map, const Bytes *fields, bool is_mariadb)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new(), labelled = g_ptr_array_new();
    for (guint i = 0; i < map->len; i++) {
        MapColumn *column = MAP_COLUMN(map, i);
        if (has_labels(column->type) || has_characters(column->type, is_mariadb))
            g_ptr_array_add(has_labels(column->type) ? labelled : texts, column);
    }
    return read_collations(texts, fields[FIELD_COLLATIONS], fields[FIELD_USUAL_COLLATION]) &&
           read_collations(labelled, fields[FIELD_LABEL_COLLATIONS], fields[FIELD_USUAL_LABEL_COLLATION]);
}

static void label_free(void *label)
{
    g_string_free(label, true);
}

static bool read_labels(MapColumn *column, Bytes *labels, GError **error)
{
    column->labels = g_ptr_array_new_with_free_func(label_free);
    for (uint64_t count = bytes_packed(labels); count && !labels->is_bad; count--) {
        GString *label = g_string_new(NULL);
        g_ptr_array_add(column->labels, label);
        if (!charset_append(column->charset, bytes_counted(labels), label, error))
            return false;
    }
    return !labels->is_bad;
}

static bool read_words(MapColumn *column, Bytes *fields, bool is_mariadb, Charsets *charsets, GError **error)
{
    Bytes name = bytes_counted(&fields[FIELD_NAMES]);
    if (name.is_bad)
        return false;
    column->name = g_strndup((const char *)name.at, name.left);
    if (!has_labels(column->type) && !has_characters(column->type, is_mariadb))
        return true;
    column->charset = charsets_find(charsets, column->collation, error);
    Bytes *labels = &fields[column->type == MYSQL_TYPE_SET ? FIELD_SET_LABELS : FIELD_ENUM_LABELS];
    return column->charset && (!has_labels(column->type) || read_labels(column, labels, error));
}

static bool read_fields(GArray *map, Bytes body, bool is_mariadb, Charsets *charsets, GError **error)
{
    Bytes fields[FIELD_KINDS] = {0};
    while (body.left) {
        unsigned kind = bytes_byte(&body);
        fields[kind < FIELD_KINDS ? kind : 0] = bytes_counted(&body);
    }
    if (body.is_bad || !fields[FIELD_NAMES].left)
        return !body.is_bad;
    if (!read_signs(map, fields[FIELD_SIGNS]) || !read_all_collations(map, fields, is_mariadb))
        return false;
    for (guint i = 0; i < map->len; i++)
        if (!read_words(MAP_COLUMN(map, i), fields, is_mariadb, charsets, error))
            return false;
    return true;
}

GArray *table_map_read(Bytes body, bool is_mariadb, Charsets *charsets, GError **error)
{
    Bytes types = bytes_counted(&body), details = bytes_counted(&body);
    bytes_take(&body, (types.left + 7) / 8); /* which may be NULL */
    g_autoptr(GArray) map = g_array_new(false, true, sizeof(MapColumn));
    g_array_set_clear_func(map, map_column_clear);
    g_array_set_size(map, (guint)types.left);
    for (guint i = 0; i < map->len; i++) {
        MAP_COLUMN(map, i)->type = types.at[i];
        if (!read_details(MAP_COLUMN(map, i), &details))
            return NULL;
    }
    bool is_sound = map->len && !details.is_bad && !details.left;
    return is_sound && read_fields(map, body, is_mariadb, charsets, error) ? g_steal_pointer(&map) : NULL;
}
