/* A table with MariaDB's system versioning keeps its history among its rows, and an UPDATE or a DELETE is
 * logged as the changes to both. Only a row whose period has not ended is one that a SELECT shows. */
#include "replica/capture/binlog/rows.h"

#include "replica/capture/binlog/server.h"
#include "replica/capture/binlog/values.h"

enum {
    BEFORE,
    AFTER,
    IMAGES
};

typedef struct {
    bool is_logged;
    Bytes sent; /* a bit for each column of the map */
    size_t sent_count;
    Spelled *cells;
    size_t *starts; /* of each cell's text, while `text` may still move */
} Image;

struct BinlogRows {
    const Shape *shape;
    Charsets *charsets;
    bool is_mariadb;
    char *period_end; /* the column's name, or "" */
    GString *map_bytes;
    GArray *map;          /* or NULL */
    int *sources;         /* for each column of the Shape, its place in the map, or -1 */
    int period_end_place; /* in the map, or -1 */
    Image images[IMAGES];
    Bytes unread;
    GString *text;
};

static char *ask_period_end(Db *db, const Shape *shape, GError **error)
{
    if (!binlog_is_mariadb(db))
        return g_strdup("");
    g_autofree char *where = binlog_where_table(db, shape->schema, shape->table);
    return binlog_ask(db, error,
                      "SELECT IFNULL((SELECT COLUMN_NAME FROM information_schema.COLUMNS WHERE %s AND "
                      "GENERATION_EXPRESSION = 'ROW END'), 'row_end') FROM information_schema.TABLES "
                      "WHERE %s AND TABLE_TYPE = 'SYSTEM VERSIONED'",
                      where, where);
}

BinlogRows *binlog_rows_new(Db *db, const Shape *shape, Charsets *charsets, GError **error)
{
    char *period_end = ask_period_end(db, shape, error);
    if (!period_end)
        return NULL;
    BinlogRows *rows = g_new(BinlogRows, 1);
    *rows = (BinlogRows){.shape = shape,
                         .charsets = charsets,
                         .is_mariadb = binlog_is_mariadb(db),
                         .period_end = period_end,
                         .map_bytes = g_string_new(NULL),
                         .sources = g_new(int, shape->columns->len),
                         .text = g_string_new(NULL)};
    for (size_t i = 0; i < IMAGES; i++) {
        rows->images[i].cells = g_new(Spelled, shape->columns->len);
        rows->images[i].starts = g_new(size_t, shape->columns->len);
    }
    return rows;
}

void binlog_rows_free(BinlogRows *rows)
{
    for (size_t i = 0; i < IMAGES; i++) {
        g_free(rows->images[i].cells);
        g_free(rows->images[i].starts);
    }
    g_clear_pointer(&rows->map, g_array_unref);
    g_string_free(rows->map_bytes, true);
    g_string_free(rows->text, true);
    g_free(rows->sources);
    g_free(rows->period_end);
    g_free(rows);
}

static Guise guise_of(const Shape *shape, int place)
{
    static const char *const DECLARED[] = {
        [GUISE_UUID] = "uuid",          [GUISE_INET4] = "inet4",   [GUISE_INET6] = "inet6",
        [GUISE_SHORT_YEAR] = "year(2)", [GUISE_DOUBLE] = "double",
    };
    for (size_t guise = GUISE_PLAIN + 1; guise < G_N_ELEMENTS(DECLARED); guise++)
        if (g_str_has_prefix(SHAPE_DETAIL(shape, place)->declared, DECLARED[guise]))
            return (Guise)guise;
    return GUISE_PLAIN;
}

static void match_columns(BinlogRows *rows)
{
    rows->period_end_place = -1;
    for (guint i = 0; i < rows->shape->columns->len; i++)
        rows->sources[i] = -1;
    for (guint i = 0; i < rows->map->len; i++) {
        MapColumn *column = MAP_COLUMN(rows->map, i);
        column->place = column->name ? db_columns_find(rows->shape->columns, column->name) : -1;
        if (column->place >= 0) {
            rows->sources[column->place] = (int)i;
            column->guise = guise_of(rows->shape, column->place);
        }
        if (g_strcmp0(column->name, rows->period_end) == 0)
            rows->period_end_place = (int)i;
    }
}

bool binlog_rows_map(BinlogRows *rows, Bytes body, bool *is_altered, GError **error)
{
    bool is_same = rows->map && rows->map_bytes->len == body.left &&
                   memcmp(rows->map_bytes->str, body.at, body.left) == 0;
    *is_altered = rows->map && !is_same;
    if (is_same)
        return true;
    bytes_append(g_string_truncate(rows->map_bytes, 0), body);
    g_clear_pointer(&rows->map, g_array_unref);
    rows->map = table_map_read(body, rows->is_mariadb, rows->charsets, error);
    if (rows->map)
        match_columns(rows);
    return rows->map != NULL;
}

static bool was_sent(const BinlogRows *rows, size_t image, guint place)
{
    return rows->sources[place] < 0 || bytes_bit(rows->images[image].sent, (size_t)rows->sources[place]);
}

/* A session may log less than whole rows. With a key, that still tells an update or a delete. */
static bool tells_enough(const BinlogRows *rows, NoteKind kind)
{
    const Shape *shape = rows->shape;
    bool needs_whole = kind == NOTE_INSERT || !shape->key->len;
    for (size_t image = 0; image < IMAGES; image++) {
        if (!rows->images[image].is_logged || rows->images[image].sent_count == rows->map->len)
            continue;
        if (rows->period_end_place >= 0)
            return false;
        for (guint i = 0; i < shape->columns->len; i++)
            if (!was_sent(rows, image, i) &&
                (needs_whole || (image == AFTER && SHAPE_DETAIL(shape, i)->is_generated)))
                return false;
        for (guint i = 0; image == BEFORE && i < shape->key->len; i++)
            if (!was_sent(rows, image, SHAPE_KEY(shape, i)))
                return false;
    }
    return true;
}

static RowsFit fit_of(const BinlogRows *rows, NoteKind kind)
{
    if (!MAP_COLUMN(rows->map, 0)->name || !tells_enough(rows, kind))
        return ROWS_UNTOLD;
    for (guint i = 0; i < rows->shape->columns->len; i++)
        if (rows->sources[i] < 0)
            return ROWS_LACK_COLUMN;
    return ROWS_WHOLE;
}

bool binlog_rows_open(BinlogRows *rows, const SpoolNote *note, RowsFit *fit)
{
    Bytes body = note->body;
    if (!rows->map || bytes_packed(&body) != rows->map->len)
        return false;
    for (size_t i = 0; i < IMAGES; i++) {
        Image *image = &rows->images[i];
        image->is_logged = note->kind != (i == BEFORE ? NOTE_INSERT : NOTE_DELETE);
        image->sent = bytes_take(&body, image->is_logged ? (rows->map->len + 7) / 8 : 0);
        image->sent_count = 0;
        for (guint column = 0; column < rows->map->len; column++)
            image->sent_count += bytes_bit(image->sent, column);
    }
    *fit = fit_of(rows, note->kind);
    rows->unread = *fit == ROWS_UNTOLD ? (Bytes){0} : body;
    return !body.is_bad;
}

/* The last microsecond that a TIMESTAMP can hold, which is later from MariaDB 11.5 on. */
static bool is_open_end(Bytes value)
{
    uint64_t seconds = bytes_big(&value, 4);
    return (seconds == INT32_MAX || seconds == UINT32_MAX) && bytes_big(&value, 3) == G_USEC_PER_SEC - 1;
}

static bool read_image(BinlogRows *rows, Image *image, bool *is_shown, GError **error)
{
    *is_shown = image->is_logged;
    if (!image->is_logged)
        return true;
    for (guint i = 0; i < rows->shape->columns->len; i++)
        image->cells[i] = (Spelled){.state = rows->sources[i] < 0 ? SPELLED_NULL : SPELLED_UNCHANGED};
    Bytes nulls = bytes_take(&rows->unread, (image->sent_count + 7) / 8);
    for (guint i = 0, sent = 0; i < rows->map->len; i++) {
        if (!bytes_bit(image->sent, i))
            continue;
        const MapColumn *column = MAP_COLUMN(rows->map, i);
        bool is_null = bytes_bit(nulls, sent++);
        Bytes value = is_null ? (Bytes){0} : binlog_take_value(column, &rows->unread);
        if ((int)i == rows->period_end_place)
            *is_shown = is_open_end(value);
        if (column->place < 0)
            continue;
        size_t start = image->starts[column->place] = rows->text->len;
        if (value.is_bad || (!is_null && !binlog_spell_value(column, value, rows->text, error)))
            return false;
        image->cells[column->place] = (Spelled){.length = (uint32_t)(rows->text->len - start),
                                                .state = is_null ? SPELLED_NULL : SPELLED_SET};
    }
    return !rows->unread.is_bad;
}

static void point_at_text(const BinlogRows *rows, Image *image)
{
    for (guint i = 0; image->is_logged && i < rows->shape->columns->len; i++)
        if (image->cells[i].state == SPELLED_SET)
            image->cells[i].text = rows->text->str + image->starts[i];
}

bool binlog_rows_next(BinlogRows *rows, Event *event, GError **error)
{
    Image *before = &rows->images[BEFORE], *after = &rows->images[AFTER];
    bool has_before = false, has_after = false;
    while (rows->unread.left && !has_before && !has_after) {
        size_t left = rows->unread.left;
        g_string_truncate(rows->text, 0);
        if (!read_image(rows, before, &has_before, error) || !read_image(rows, after, &has_after, error) ||
            rows->unread.left == left)
            return false;
        point_at_text(rows, before);
        point_at_text(rows, after);
    }
    for (guint i = 0; has_before && has_after && i < rows->shape->columns->len; i++)
        if (after->cells[i].state == SPELLED_UNCHANGED)
            after->cells[i] = before->cells[i];
    event->before = has_before ? before->cells : NULL;
    event->after = has_after ? after->cells : NULL;
    return true;
}
