#include "init/from_database.h"

#include "init/column_types.h"
#include "init/families.h"
#include "init/structure.h"
#include "mart/feed/cell.h"
#include "sources/extract/relation.h"
#include "sources/url.h"

enum {
    SAMPLE_CELLS = 2000000,
    ENOUGH_WEEKS = 2,
    ALL_WEEK = 0x7f,
};

#define PASSWORD_VARIABLE "DB_PASSWORD"

typedef struct {
    Proposal *proposal;
    Database *database;
    Db *db; /* NULL after a read that was cut short */
    Relation *relation;
    Sample *sample; /* that is being filled */
    guint most_rows;
    GString *cell;
} Visit;

static void visit_clear(Visit *visit)
{
    g_clear_pointer(&visit->relation, relation_free);
    g_clear_pointer(&visit->db, db_close);
    g_clear_pointer(&visit->database, database_free);
    g_string_free(visit->cell, true);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Visit, visit_clear)

static bool connect_again(Visit *visit, GError **error)
{
    return visit->db || (visit->db = db_connect(visit->database, error));
}

static bool is_not_binary(const char *name, void *columns)
{
    return DB_COLUMN((GArray *)columns, db_columns_find(columns, name))->kind != DB_BINARY;
}

static bool leads_index(const DbIndex *index, const char *name)
{
    return g_strcmp0(index->columns[0], name) == 0;
}

static bool is_in_primary_key(const DbIndex *index, const char *name)
{
    return index->is_primary && g_strv_contains((const char *const *)index->columns, name);
}

static bool any_index(const Relation *relation, bool (*test)(const DbIndex *, const char *), const char *name)
{
    for (guint i = 0; relation->table && i < relation->table->indexes->len; i++)
        if (test(&g_array_index(relation->table->indexes, DbIndex, i), name))
            return true;
    return false;
}

static void start_sample(Visit *visit)
{
    static const TypeKind kinds[] = {
        [DB_TEXT] = TYPE_TEXT,       [DB_NUMBER] = TYPE_DECIMAL,  [DB_BOOLEAN] = TYPE_BOOLEAN,
        [DB_INTEGER] = TYPE_INTEGER, [DB_DECIMAL] = TYPE_DECIMAL, [DB_FLOAT] = TYPE_FLOAT,
        [DB_DATE] = TYPE_DATE,       [DB_TIMESTAMP] = TYPE_TEXT,  [DB_INSTANT] = TYPE_TIMESTAMP};
    g_clear_pointer(&visit->proposal->sample, sample_free);
    visit->sample = visit->proposal->sample = sample_new();
    for (guint i = 0; i < visit->relation->chosen->len; i++) {
        const DbColumn *theirs = DB_COLUMN(visit->relation->chosen, i);
        SampleColumn *column = sample_add_column(visit->sample, theirs->name, FROM_ROWS);
        column->is_declared = true;
        column->type =
            (Type){.kind = kinds[theirs->kind], .scale = theirs->kind == DB_FLOAT ? 0 : theirs->scale};
        column->is_primary = any_index(visit->relation, is_in_primary_key, theirs->name);
    }
}

/* It ends the read once it has enough. */
static bool receive_rows(const RowBatch *batch, void *data, GError **error)
{
    Visit *visit = data;
    for (size_t row = 0; row < batch->rows; row++) {
        for (guint i = 0; i < batch->columns->len; i++) {
            row_batch_spell(batch, i, row, g_string_truncate(visit->cell, 0));
            column_put(visit->sample->columns->pdata[i], visit->cell->str, visit->cell->len);
        }
        sample_end_row(visit->sample, 0);
    }
    return sample_rows(visit->sample) < visit->most_rows ||
           error_set(error, DAYBOOK_ERROR_CANCELLED, "that is enough");
}

static bool read_some(Visit *visit, const DbSql *condition, GError **error)
{
    if (!connect_again(visit, error))
        return false;
    visit->most_rows = sample_rows(visit->sample) + SAMPLE_CELLS / visit->relation->chosen->len;
    g_autoptr(DbSql) select = relation_select(visit->relation, visit->db, condition);
    g_autoptr(GError) failure = NULL;
    if (db_read(visit->db, select, visit->relation->chosen, receive_rows, visit, &failure))
        return true;
    if (sample_rows(visit->sample) < visit->most_rows) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    g_clear_pointer(&visit->db, db_close);
    visit->sample->is_whole = false;
    /* How large a date is, is not known. */
    visit->sample->share = 0.01;
    return true;
}

static bool look_at_sample(Visit *visit, GError **error)
{
    Proposal *proposal = visit->proposal;
    return type_columns(proposal, visit->sample, &proposal->notation, visit->relation->name, error) &&
           choose_date(proposal, error);
}

/* The different dates, or the least timestamp, in the database's spelling; newest first. */
static GPtrArray *ask_dates(Visit *visit, const char *column, bool is_time, GError **error)
{
    if (!connect_again(visit, error))
        return NULL;
    g_autoptr(DbSql) sql = db_sql_new(is_time ? "SELECT min(" : "SELECT DISTINCT (");
    db_sql_add_name(sql, visit->db, column);
    db_sql_add(sql, ") FROM ");
    relation_add_from(sql, visit->relation);
    relation_add_where(sql, visit->relation, NULL);
    db_sql_add(sql, is_time ? "" : " ORDER BY 1 DESC");
    return db_ask(visit->db, sql, error);
}

static Date date_of_answer(const GPtrArray *answers, guint row)
{
    const char *text = DB_ANSWER(answers, row, 0);
    CellRule rule = {.type.kind = TYPE_TIMESTAMP, .convention = CONVENTION_OPEN};
    Value value;
    return text && !cell_read(&rule, text, strlen(text), &value, &(Evidence){0})
               ? date_of_timestamp((int64_t)value.number)
               : NO_DATE;
}

static void find_calendar(Proposal *proposal, const GPtrArray *answers, bool is_time)
{
    Date last = NO_DATE;
    unsigned weekdays = 0;
    for (guint i = 0; i < answers->len; i++) {
        Date date = date_of_answer(answers, i);
        if (date == NO_DATE)
            continue;
        last = MAX(last, date);
        proposal->start = proposal->start == NO_DATE ? date : MIN(proposal->start, date);
        weekdays |= 1U << (unsigned)((date % 7 + 10) % 7);
    }
    /* A timestamp with a zone was read in UTC, and may lie on the day before in the database's. */
    proposal->start -= is_time && proposal->start != NO_DATE;
    int span = last == NO_DATE ? 0 : last - proposal->start + 1;
    if (!is_time && span >= 7 * ENOUGH_WEEKS && weekdays != ALL_WEEK && (int)answers->len * 2 > span)
        proposal->weekdays = weekdays;
    else if (!is_time && (int)answers->len * 2 < span)
        proposal_doubts(
            proposal, "only %u of its %d days have rows, and `refresh` will say that it waits for the others",
            answers->len, span);
}

/* The first rows of a large table may all be old, or of one date. */
static bool read_newest(Visit *visit, const char *name, const GPtrArray *answers, GError **error)
{
    const GArray *columns = visit->relation->chosen;
    DbKind kind = DB_COLUMN(columns, db_columns_find(columns, name))->kind;
    start_sample(visit);
    visit->sample->is_whole = false;
    for (guint i = 0, n_read = 0; i < answers->len && n_read < 2; i++) {
        if (!DB_ANSWER(answers, i, 0))
            continue;
        if (!connect_again(visit, error))
            return false;
        g_autoptr(DbSql) condition = db_sql_new("");
        db_sql_add_name(condition, visit->db, name);
        db_sql_add(condition, " = ");
        db_sql_add_value(condition, visit->db, kind, DB_ANSWER(answers, i, 0));
        if (!read_some(visit, condition, error))
            return false;
        n_read++;
    }
    return true;
}

/* The newest dates replace the first rows only where those were of a few large dates, as snapshots are. */
static bool settle_dates(Visit *visit, GError **error)
{
    Proposal *proposal = visit->proposal;
    const SampleColumn *date = proposal->date;
    bool is_time = date->of != NULL;
    g_autofree char *name = g_strdup(is_time ? date->of->header : date->header);
    g_autoptr(GPtrArray) answers = ask_dates(visit, name, is_time, error);
    if (!answers)
        return false;
    find_calendar(proposal, answers, is_time);
    if (is_time)
        proposal->quoted_time = db_quote_name(visit->db, name);
    if (visit->relation->table && !visit->sample->is_whole && !any_index(visit->relation, leads_index, name))
        proposal_doubts(proposal, "no index starts with %s, so each date will be a scan of the whole table",
                        name);
    if (visit->sample->is_whole || is_time || answers->len > sample_rows(visit->sample) / 10)
        return true;
    const InitOptions *asked = proposal->options;
    InitOptions settled = *asked;
    settled.date = name;
    proposal->options = &settled;
    bool is_read = read_newest(visit, name, answers, error) && look_at_sample(visit, error);
    proposal->options = asked;
    return is_read;
}

/* A password that is written out gives way to a variable, and a SQLite file's path is made to hold from the
 * model's folder. */
static void spell_url(Proposal *proposal, const char *url)
{
    g_autofree char *path = g_str_has_prefix(url, "sqlite:") && !strchr(url, '$')
                                ? g_canonicalize_filename(url + strlen("sqlite:"), NULL)
                                : NULL;
    proposal->url =
        path ? g_strconcat("sqlite:", path, NULL) : url_with_password_as(url, "${" PASSWORD_VARIABLE "}");
    if (!path && !g_str_equal(url, proposal->url))
        proposal->report->variable = g_strdup(PASSWORD_VARIABLE);
}

/* A database's texts may hold dates. The rest of a notation is of files. */
static bool take_date_format(Proposal *proposal, GError **error)
{
    const Notation *stated = proposal->options->notation;
    proposal->notation.date_format = g_strdup(stated->date_format);
    if (!stated->decimal && !stated->encoding && !stated->sheet && !stated->blanks && !stated->header)
        return true;
    error_set(error, DAYBOOK_ERROR_USAGE,
              "--decimal, --encoding, --sheet, --blank and --header are for files");
    return error_hint(error, "give --sql a query that converts such values");
}

bool propose_from_database(Proposal *proposal, GError **error)
{
    const InitOptions *options = proposal->options;
    const char *url = options->arguments[0];
    g_auto(Visit) visit = {proposal, .cell = g_string_new(NULL)};
    if (options->arguments[1] || !strchr(url, ':'))
        return error_set(error, DAYBOOK_ERROR_USAGE,
                         "--table and --sql go with one URL, such as postgresql://HOST/DATABASE");
    if (!take_date_format(proposal, error))
        return false;
    g_autofree char *here = g_get_current_dir();
    if (!(visit.database = database_of_argument(url, here, NULL, error)) || !connect_again(&visit, error) ||
        !(visit.relation = relation_open(
              visit.db, &(RelationRequest){.table = options->table, .sql = options->sql}, error)))
        return false;
    relation_choose(visit.relation, is_not_binary, visit.relation->columns);
    spell_url(proposal, url);
    const char *dot = options->table ? strrchr(options->table, '.') : NULL;
    proposal->name = plain_name_of(dot ? dot + 1 : options->table ? options->table : "book");
    g_autofree char *query = options->sql ? g_strstrip(g_strdup(options->sql)) : NULL;
    if (query && g_str_has_suffix(query, ";"))
        query[strlen(query) - 1] = '\0';
    proposal->relation =
        query ? g_strconcat("(", query, "\n) daybook_rows", NULL) : g_strdup(visit.relation->table->name);

    start_sample(&visit);
    if (!read_some(&visit, NULL, error) || !look_at_sample(&visit, error) || !settle_dates(&visit, error) ||
        !settle_structure(proposal, error))
        return false;
    if (proposal->start != NO_DATE)
        proposal_decided(proposal, "the database is asked for each day from %s through yesterday",
                         date_text(proposal->start).text);
    return true;
}
