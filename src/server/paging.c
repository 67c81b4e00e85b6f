#include "server/paging.h"

#include "query/output.h"

#define USUAL_PAGE 100
#define LONGEST_PAGE 1000

static bool read_number(const Request *request, const char *name, int64_t most, int64_t *number,
                        GError **error)
{
    const char *text = request_parameter(request, name);
    return !text || g_ascii_string_to_signed(text, 10, 1, most, number, NULL) ||
           error_set(error, DAYBOOK_ERROR_USAGE, "\"%s\" takes a number from 1 to %" G_GINT64_FORMAT, name,
                     most);
}

bool paging_read(const Request *request, int64_t *before, int64_t *limit, GError **error)
{
    *before = INT64_MAX;
    *limit = USUAL_PAGE;
    return read_number(request, "before", INT64_MAX, before, error) &&
           read_number(request, "limit", LONGEST_PAGE, limit, error);
}

Reply reply_table(const Table *table)
{
    GString *json = g_string_new(NULL);
    output_table(json, table, OUTPUT_JSON);
    return reply_json(MHD_HTTP_OK, json);
}
