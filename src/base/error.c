#include "base/error.h"

#include <errno.h>

typedef struct {
    char *hint;
} DaybookErrorPrivate;

static void daybook_error_private_init(DaybookErrorPrivate *extra)
{
    extra->hint = NULL;
}

static void daybook_error_private_copy(const DaybookErrorPrivate *from, DaybookErrorPrivate *to)
{
    to->hint = g_strdup(from->hint);
}

static void daybook_error_private_clear(DaybookErrorPrivate *extra)
{
    g_free(extra->hint);
}

G_DEFINE_EXTENDED_ERROR(DaybookError, daybook_error)

bool error_set(GError **error, DaybookError code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(DAYBOOK_ERROR, (int)code, format, arguments));
    va_end(arguments);
    return false;
}

bool error_hint(GError **error, const char *format, ...)
{
    if (!error || !*error || (*error)->domain != DAYBOOK_ERROR)
        return false;
    DaybookErrorPrivate *extra = daybook_error_get_private(*error);
    va_list arguments;
    va_start(arguments, format);
    char *hint = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_free(extra->hint);
    extra->hint = hint;
    return false;
}

bool error_from_errno(GError **error, const char *verb, const char *path)
{
    return error_set(error, DAYBOOK_ERROR_FAILED, "cannot %s %s: %s", verb, path, g_strerror(errno));
}

const char *error_get_hint(const GError *error)
{
    return error->domain == DAYBOOK_ERROR ? daybook_error_get_private(error)->hint : NULL;
}
