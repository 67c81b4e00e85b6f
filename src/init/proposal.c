#include "init/proposal.h"

void family_free(Family *family)
{
    g_free(family->name);
    g_ptr_array_unref(family->paths);
    g_clear_pointer(&family->dates, g_ptr_array_unref);
    notation_clear(&family->notation);
    g_free(family);
}

static void entry_clear(void *data)
{
    Entry *entry = data;
    g_free(entry->name);
    g_free(entry->definition);
}

static GArray *entries_new(void)
{
    GArray *entries = g_array_new(false, false, sizeof(Entry));
    g_array_set_clear_func(entries, entry_clear);
    return entries;
}

Proposal *proposal_new(const InitOptions *options, InitReport *report)
{
    Proposal *proposal = g_new(Proposal, 1);
    *proposal = (Proposal){options,
                           .feeds = g_ptr_array_new_with_free_func((GDestroyNotify)family_free),
                           .lookups = g_ptr_array_new_with_free_func((GDestroyNotify)family_free),
                           .start = NO_DATE,
                           .key = g_ptr_array_new(),
                           .bands = entries_new(),
                           .hierarchies = entries_new(),
                           .measures = entries_new(),
                           .report = report};
    return proposal;
}

void proposal_free(Proposal *proposal)
{
    g_clear_pointer(&proposal->sample, sample_free);
    g_ptr_array_unref(proposal->feeds);
    g_ptr_array_unref(proposal->lookups);
    g_ptr_array_unref(proposal->key);
    g_array_unref(proposal->bands);
    g_array_unref(proposal->hierarchies);
    g_array_unref(proposal->measures);
    notation_clear(&proposal->notation);
    g_free(proposal->name);
    g_free(proposal->url);
    g_free(proposal->relation);
    g_free(proposal->quoted_time);
    g_free(proposal->loans);
    g_free(proposal);
}

void entries_add(GArray *entries, const char *name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    Entry entry = {g_strdup(name), g_strdup_vprintf(format, arguments)};
    va_end(arguments);
    g_array_append_val(entries, entry);
}

bool entries_have(const GArray *entries, const char *name)
{
    for (guint i = 0; i < entries->len; i++)
        if (g_str_equal(g_array_index(entries, Entry, i).name, name))
            return true;
    return false;
}

void proposal_decided(const Proposal *proposal, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(proposal->report->decided, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void proposal_doubts(const Proposal *proposal, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(proposal->report->doubts, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

char *columns_listed(const GPtrArray *columns, const char *separator)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < columns->len; i++)
        g_string_append_printf(text, "%s%s", i ? separator : "",
                               ((const SampleColumn *)columns->pdata[i])->name);
    return g_string_free(text, false);
}
