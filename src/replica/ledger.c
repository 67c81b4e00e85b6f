#include "replica/ledger.h"

#define TABLE "daybook_streams"

enum {
    LEDGER_FORMAT = 1,
    LONGEST_NAME = 100,
};

typedef enum {
    COLUMN_REPLICA,
    COLUMN_STREAM,
    COLUMN_RUN,
    COLUMN_POSITIONS,
    COLUMN_STATE,
    COLUMNS,
} LedgerColumn;

static const char *const NAMES[COLUMNS] = {"replica", "stream", "run", "positions", "state"};

static Shape *ledger_shape(void)
{
    Shape *shape = shape_new("other", NULL, TABLE, TABLE);
    for (guint i = 0; i < COLUMNS; i++) {
        shape_add(shape,
                  &(DbColumn){.name = (char *)NAMES[i], .kind = i == COLUMN_STREAM ? DB_INTEGER : DB_TEXT},
                  &(ShapeDetail){.length = i == COLUMN_STREAM ? 32
                                           : i <= COLUMN_RUN  ? LONGEST_NAME
                                                              : 0,
                                 .is_required = i <= COLUMN_STREAM});
        if (i <= COLUMN_STREAM)
            g_array_append_val(shape->key, i);
    }
    return shape;
}

void ledger_free(Ledger *ledger)
{
    char *texts[] = {ledger->replica, ledger->run,    ledger->capture,
                     ledger->kind,    ledger->origin, ledger->written};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    g_ptr_array_unref(ledger->members);
    g_hash_table_unref(ledger->made);
    g_hash_table_unref(ledger->litter);
    g_free(ledger);
}

Member *ledger_member(const Ledger *ledger, const char *name)
{
    for (guint i = 0; i < ledger->members->len; i++)
        if (g_str_equal(LEDGER_MEMBER(ledger, i)->name, name))
            return LEDGER_MEMBER(ledger, i);
    return NULL;
}

static void add_table(DbSql *sql, const Target *target, const char *before)
{
    g_autofree char *table = target_quote(target, TABLE);
    db_sql_add(sql, before);
    db_sql_add(sql, table);
}

static void add_equal(DbSql *sql, Db *db, const char *before, LedgerColumn column, const char *value)
{
    db_sql_add(sql, before);
    db_sql_add_name(sql, db, NAMES[column]);
    db_sql_add(sql, " = ");
    if (value)
        db_sql_add_value(sql, db, column == COLUMN_STREAM ? DB_INTEGER : DB_TEXT, value);
    else
        db_sql_add_name(sql, db, NAMES[column]);
}

static void add_own_row(DbSql *sql, Db *db, const Ledger *ledger)
{
    g_autofree char *stream = g_strdup_printf("%u", ledger->stream);
    add_equal(sql, db, " WHERE ", COLUMN_REPLICA, ledger->replica);
    add_equal(sql, db, " AND ", COLUMN_STREAM, stream);
}

/* With no value it only locks the row. */
static bool update(const Ledger *ledger, Target *target, LedgerColumn column, const char *value,
                   GError **error)
{
    g_autoptr(DbSql) sql = db_sql_new("");
    add_table(sql, target, "UPDATE ");
    add_equal(sql, target_db(target), " SET ", column, value);
    add_own_row(sql, target_db(target), ledger);
    return db_run(target_db(target), sql, error);
}

bool ledger_hold(Target *target, const char *replica, GError **error)
{
    g_autoptr(DbSql) sql = db_sql_new("");
    add_table(sql, target, "UPDATE ");
    add_equal(sql, target_db(target), " SET ", COLUMN_RUN, NULL);
    add_equal(sql, target_db(target), " WHERE ", COLUMN_REPLICA, replica);
    return db_run(target_db(target), sql, error);
}

static void read_names(GHashTable *set, const json_t *list)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_is_string(json_array_get(list, i)))
            g_hash_table_add(set, g_strdup(json_string_value(json_array_get(list, i))));
}

static bool read_members(Ledger *ledger, const json_t *list, const char *positions_text)
{
    json_auto_t *positions = json_loads(positions_text ? positions_text : "", 0, NULL);
    for (size_t i = 0; i < json_array_size(list); i++) {
        Member *member = member_from_json(json_array_get(list, i));
        if (!member)
            return false;
        g_ptr_array_add(ledger->members, member);
        json_int_t live, staged, as_of;
        if (json_unpack(json_array_get(positions, i), "[III]", &live, &staged, &as_of) != 0 ||
            ((live || staged) && !member->shape))
            return false;
        member->at[SIDE_LIVE] = live;
        member->at[SIDE_STAGED] = staged;
        member->as_of = as_of;
    }
    return true;
}

static bool read_row(Ledger *ledger, const Db *db, const GPtrArray *cells, GError **error)
{
    const char *text = cells->pdata[COLUMN_STATE];
    json_auto_t *state = json_loads(text ? text : "", 0, NULL);
    json_int_t format = json_integer_value(json_object_get(state, "format"));
    if (format > LEDGER_FORMAT) {
        error_set(error, DAYBOOK_ERROR_FAILED, "%s: " TABLE " was written by a newer daybook",
                  db->database->name);
        return error_hint(error, "upgrade daybook");
    }
    read_names(ledger->made, json_object_get(state, "made"));
    if (g_ascii_strtoull(cells->pdata[COLUMN_STREAM], NULL, 10) != ledger->stream)
        return true;
    read_names(ledger->litter, json_object_get(state, "litter"));
    ledger->capture = g_strdup(json_string_value(json_object_get(state, "capture")));
    ledger->kind = g_strdup(json_string_value(json_object_get(state, "kind")));
    ledger->origin = g_strdup(json_string_value(json_object_get(state, "origin")));
    ledger->written = g_strdup(text);
    if (format && read_members(ledger, json_object_get(state, "tables"), cells->pdata[COLUMN_POSITIONS]))
        return true;
    error_set(error, DAYBOOK_ERROR_DAMAGED, "%s: the row of %s, stream %u, in " TABLE " is damaged",
              db->database->name, ledger->replica, ledger->stream);
    return error_hint(error, "delete that row, and run `daybook replicate %s --overwrite`", ledger->replica);
}

static bool read_rows(Ledger *ledger, Target *target, GError **error)
{
    Db *db = target_db(target);
    g_autoptr(DbSql) sql = db_sql_new("");
    for (size_t i = 0; i < COLUMNS; i++) {
        db_sql_add(sql, i ? ", " : "SELECT ");
        db_sql_add_name(sql, db, NAMES[i]);
    }
    add_table(sql, target, " FROM ");
    add_equal(sql, db, " WHERE ", COLUMN_REPLICA, ledger->replica);
    g_autoptr(GPtrArray) rows = db_ask(db, sql, error);
    for (guint i = 0; rows && i < rows->len; i++)
        if (!read_row(ledger, db, rows->pdata[i], error))
            return false;
    return rows != NULL;
}

Ledger *ledger_read(Target *target, const char *replica, unsigned stream, bool claims, GError **error)
{
    g_autoptr(Ledger) ledger = g_new(Ledger, 1);
    *ledger = (Ledger){.replica = g_strdup(replica),
                       .stream = stream,
                       .run = g_uuid_string_random(),
                       .members = g_ptr_array_new_with_free_func((GDestroyNotify)member_free),
                       .made = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                       .litter = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    bool is_there;
    if (!target_has(target, TABLE, &is_there, error))
        return NULL;
    if (is_there && claims &&
        !(target_begin(target, error) && update(ledger, target, COLUMN_RUN, ledger->run, error) &&
          target_commit(target, error)))
        return NULL;
    return !is_there || read_rows(ledger, target, error) ? g_steal_pointer(&ledger) : NULL;
}

static GPtrArray *ask_own_row(const Ledger *ledger, Db *db, const char *table, GError **error)
{
    g_autoptr(DbSql) sql = db_sql_new("SELECT 1 FROM ");
    db_sql_add(sql, table);
    add_own_row(sql, db, ledger);
    add_equal(sql, db, " AND ", COLUMN_RUN, ledger->run);
    return db_ask(db, sql, error);
}

bool ledger_is_seen_by(const Ledger *ledger, const Database *source)
{
    g_autoptr(Db) db = db_connect(source, NULL);
    g_autoptr(GArray) tables = db ? db_list_tables(db, NULL) : NULL;
    for (guint i = 0; tables && i < tables->len; i++) {
        const ListedTable *table = &g_array_index(tables, ListedTable, i);
        g_autoptr(GPtrArray) rows = table->is_default && g_ascii_strcasecmp(table->table, TABLE) == 0
                                        ? ask_own_row(ledger, db, table->quoted, NULL)
                                        : NULL;
        if (rows && rows->len)
            return true;
    }
    return !tables;
}

bool ledger_begin(Ledger *ledger, Target *target, GError **error)
{
    if (!ledger->written) {
        g_autoptr(Shape) shape = ledger_shape();
        return target_create(target, TABLE, shape, true, error) && target_begin(target, error);
    }
    g_autofree char *table = target_quote(target, TABLE);
    g_autoptr(GPtrArray) rows = target_begin(target, error) && update(ledger, target, COLUMN_RUN, NULL, error)
                                    ? ask_own_row(ledger, target_db(target), table, error)
                                    : NULL;
    if (!rows || rows->len)
        return rows != NULL;
    error_set(error, DAYBOOK_ERROR_DENIED, "another process has taken over the replica %s in %s",
              ledger->replica, target_db(target)->database->name);
    return error_hint(error, "run it from one place only");
}

static json_t *names_to_json(GHashTable *set)
{
    json_t *list = json_array();
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(set), (GCompareFunc)strcmp);
    for (const GList *name = names; name; name = name->next)
        json_array_append_new(list, json_string(name->data));
    return list;
}

/* In ASCII, which every database holds. */
static char *spell_state(const Ledger *ledger)
{
    json_t *tables = json_array();
    for (guint i = 0; i < ledger->members->len; i++)
        json_array_append_new(tables, member_to_json(LEDGER_MEMBER(ledger, i)));
    json_auto_t *state =
        json_pack("{si ss* ss* ss* so so so}", "format", LEDGER_FORMAT, "capture", ledger->capture, "kind",
                  ledger->kind, "origin", ledger->origin, "made", names_to_json(ledger->made), "litter",
                  names_to_json(ledger->litter), "tables", tables);
    return json_dumps(state, JSON_COMPACT | JSON_ENSURE_ASCII);
}

static char *spell_positions(const Ledger *ledger)
{
    json_auto_t *positions = json_array();
    for (guint i = 0; i < ledger->members->len; i++) {
        const Member *member = LEDGER_MEMBER(ledger, i);
        json_array_append_new(positions,
                              json_pack("[III]", (json_int_t)member->at[SIDE_LIVE],
                                        (json_int_t)member->at[SIDE_STAGED], (json_int_t)member->as_of));
    }
    return json_dumps(positions, JSON_COMPACT);
}

static bool supply_row(RowBatch *batch, void *data, GError **error)
{
    char *const *cells = data;
    for (size_t i = 0; i < COLUMNS; i++)
        row_batch_put_spelled(batch, i, cells[i], strlen(cells[i]));
    return row_batch_end_row(batch, error);
}

bool ledger_commit(Ledger *ledger, Target *target, bool is_whole, GError **error)
{
    g_autofree char *positions = spell_positions(ledger);
    g_autofree char *state = is_whole ? spell_state(ledger) : NULL;
    if (!state || g_strcmp0(state, ledger->written) == 0)
        return update(ledger, target, COLUMN_POSITIONS, positions, error) && target_commit(target, error);
    g_autoptr(Shape) shape = ledger_shape();
    g_autofree char *stream = g_strdup_printf("%u", ledger->stream);
    char *cells[COLUMNS] = {ledger->replica, stream, ledger->run, positions, state};
    if (!target_write(target, TABLE, shape, ledger->written ? WRITE_UPSERT : WRITE_INSERT, 1, supply_row,
                      (void *)cells, error) ||
        !target_commit(target, error))
        return false;
    g_free(ledger->written);
    ledger->written = g_steal_pointer(&state);
    return true;
}

bool ledger_save(Ledger *ledger, Target *target, GError **error)
{
    return ledger_begin(ledger, target, error) && ledger_commit(ledger, target, true, error);
}
