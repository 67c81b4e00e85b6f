#include "mart/feed/diagnosis.h"

#include "base/sql.h"
#include "mart/feed/keys.h"
#include "mart/feed/misfits.h"
#include "mart/part_sql.h"

#include <unistd.h>

static bool write_date(Loader *loader, const Reading *reading, const char *whole, Date date, const char *path)
{
    g_autoptr(GString) sql = g_string_new("FROM ");
    sql_parquet(sql, whole);
    sql_name(g_string_append(sql, " WHERE "), reading->date);
    sql_value(g_string_append(sql, " = "), (Type){.kind = TYPE_DATE}, &VALUE_NUMBER(date));
    return loader_write(loader, sql->str, reading->schema, path, NULL);
}

static void diagnose_file(Loader *loader, const Source *source, const char *path, int64_t rows, bool by_date,
                          Faults *faults)
{
    const Reading *reading = source->reading;
    g_autoptr(GPtrArray) parts = parts_new();
    g_ptr_array_add(parts, part_new(&(Part){.input = source->input->name,
                                            .path = (char *)path,
                                            .rows = rows,
                                            .schema = (Schema *)reading->schema}));
    g_autoptr(GPtrArray) key = g_ptr_array_new();
    g_ptr_array_extend(key, (GPtrArray *)reading->key, NULL, NULL);
    if (by_date && key->len)
        g_ptr_array_add(key, (char *)reading->date);
    keys_find_repeated(loader, parts, reading->schema, key, faults, NULL);
    if (reading->cube && !reading->is_lookup)
        misfits_find(loader, reading->cube, parts, NULL, faults);
}

void diagnose_rows(Loader *loader, const Source *source, const char *path, const DateTally *date,
                   Faults *faults)
{
    g_autoptr(GPtrArray) dates = tally_list(&loader->tally);
    if (date && dates->len > 1) {
        g_autofree char *own = loader_new_path(loader);
        if (write_date(loader, source->reading, path, date->date, own))
            diagnose_file(loader, source, own, date->rows, false, faults);
        unlink(own);
        return;
    }
    int64_t rows = 0;
    for (guint i = 0; i < dates->len; i++)
        rows += ((const DateTally *)dates->pdata[i])->rows;
    bool has_one_date = dates->len == 1 && ((const DateTally *)dates->pdata[0])->date != NO_DATE;
    diagnose_file(loader, source, path, rows, !has_one_date && !source->reading->is_lookup, faults);
}
