#include "replica/findings.h"

static void finding_free(void *data)
{
    Finding *finding = data;
    g_free(finding->table);
    g_free(finding->problem);
    g_free(finding->mend);
    g_free(finding);
}

GPtrArray *findings_new(void)
{
    return g_ptr_array_new_with_free_func(finding_free);
}

Finding *findings_add(GPtrArray *findings, const char *table, char *mend, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    Finding *finding = g_new(Finding, 1);
    *finding = (Finding){.table = g_strdup(table), .problem = g_strdup_vprintf(format, arguments)};
    finding->mend = mend;
    va_end(arguments);
    g_ptr_array_add(findings, finding);
    return finding;
}
