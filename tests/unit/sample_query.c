#include "sample_query.h"

#include <string.h>

Date sample_date(const char *text)
{
    Date date = 0;
    assert_true(date_parse(text, 10, &date));
    return date;
}

GArray *sample_dates(const char *text)
{
    GArray *dates = g_array_new(FALSE, FALSE, sizeof(Date));
    for (size_t at = 0; at < strlen(text); at += 11)
        g_array_append_vals(dates, &(Date){sample_date(text + at)}, 1);
    return dates;
}

Query *sample_query_try(const Model *model, const char *loaded, const char *keys, GError **error)
{
    g_autoptr(GArray) dates = sample_dates(loaded);
    g_autofree char *whole = g_strconcat(strstr(keys, "'cube'") ? "{" : "{'cube': 'book', ", keys, "}", NULL);
    json_auto_t *request = sample_json(whole);
    const CubeModel *cube = query_cube(model, request, error);
    g_autoptr(Rights) rights = cube ? rights_new(NULL, cube, NULL) : NULL;
    return rights ? query_parse(rights, request, dates, error) : NULL;
}

Query *sample_query(const Model *model, const char *loaded, const char *keys)
{
    g_autoptr(GError) error = NULL;
    Query *query = sample_query_try(model, loaded, keys, &error);
    assert_no_error(error);
    return query;
}
