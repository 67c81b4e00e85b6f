#include "mart/feed/signs.h"

#include "base/sql.h"

#include <string.h>

enum {
    ROWS_SAMPLED = 1000
};

#define MIXED_HINT "put the currency in a column, and name that as the `per` of each measure of %s"

static bool may_mix(const CubeModel *cube, const char *column)
{
    bool is_kept_apart = false;
    for (guint i = 0; cube && i < cube->measures->len; i++) {
        const Measure *measure = cube->measures->pdata[i];
        if (measure->kind == MEASURE_COUNT || measure->kind == MEASURE_DISTINCT || !measure->field ||
            strcmp(measure->field->column->name, column) != 0)
            continue;
        if (!measure->per)
            return false;
        is_kept_apart = true;
    }
    return is_kept_apart;
}

void signs_check_input(const Source *source, const Supply *supplies, const Evidence *evidence, Faults *faults)
{
    const Reading *reading = source->reading;
    for (size_t i = 0; i < reading->schema->n_slots; i++) {
        const char *slot = reading->schema->slots[i].name;
        const char *a = evidence[i].signs[0].text, *b = evidence[i].signs[1].text;
        if (!*b || may_mix(reading->cube, slot))
            continue;
        bool is_ordered = strcmp(a, b) < 0;
        g_autofree char *line =
            g_strdup_printf("%s, column %s: it has amounts in both %s and %s", source->input->name,
                            supplies[i].column->name, is_ordered ? a : b, is_ordered ? b : a);
        g_autofree char *hint = g_strdup_printf(MIXED_HINT, slot);
        faults_add(faults, line, hint);
    }
}

void signs_sample(Loader *loader, const Source *source, const Supply *supplies, Evidence *evidence)
{
    const Schema *schema = source->reading->schema;
    for (size_t i = 0; i < schema->n_slots; i++) {
        const SourceColumn *column = supplies[i].column;
        if (!column || column->type != DUCKDB_TYPE_VARCHAR || !type_is_numeric(schema->slots[i].type))
            continue;
        g_autoptr(GString) sql = g_string_new("SELECT ");
        sql_name(sql, column->name);
        g_string_append_printf(sql, " FROM %s LIMIT %d", source->from, ROWS_SAMPLED);
        g_autoptr(GPtrArray) rows = loader_ask_rows(loader, sql->str, NULL);
        CellRule rule = {.type = schema->slots[i].type, .convention = CONVENTION_OPEN};
        for (guint k = 0; rows && k < rows->len; k++) {
            const char *cell = *(char **)rows->pdata[k];
            cell_read(&rule, cell, strlen(cell), &(Value){0}, &evidence[i]);
        }
    }
}

bool signs_agree(Loader *loader, const Source *source, const Evidence *evidence, GError **error)
{
    const Reading *reading = source->reading;
    for (size_t i = 0; i < reading->schema->n_slots; i++) {
        const char *slot = reading->schema->slots[i].name, *sign = evidence[i].signs[0].text;
        char **known = g_hash_table_lookup(loader->signs, slot);
        if (!*sign || !known || strcmp(known[0], sign) == 0 || may_mix(reading->cube, slot))
            continue;
        error_set(error, DAYBOOK_ERROR_INPUT,
                  "%s, column %s: its amounts are in %s, but those of %s are in %s", source->input->name,
                  slot, sign, known[1], known[0]);
        return error_hint(error, MIXED_HINT, slot);
    }
    for (size_t i = 0; i < reading->schema->n_slots; i++) {
        const char *slot = reading->schema->slots[i].name, *sign = evidence[i].signs[0].text;
        if (*sign && !g_hash_table_contains(loader->signs, slot))
            g_hash_table_insert(loader->signs, g_strdup(slot),
                                g_strdupv((char *[]){(char *)sign, source->input->name, NULL}));
    }
    return true;
}
