#include "init/init.h"

#include "init/column_types.h"
#include "init/from_database.h"
#include "init/from_files.h"
#include "init/hierarchies.h"
#include "init/measures.h"
#include "init/model_text.h"

InitReport init_report_new(void)
{
    return (InitReport){g_ptr_array_new_with_free_func(g_free), g_ptr_array_new_with_free_func(g_free), NULL};
}

void init_report_clear(InitReport *report)
{
    g_ptr_array_unref(report->decided);
    g_ptr_array_unref(report->doubts);
    g_free(report->variable);
}

char *init_propose(const InitOptions *options, InitReport *report, GError **error)
{
    g_autoptr(Proposal) proposal = proposal_new(options, report);
    if (!(options->table || options->sql ? propose_from_database : propose_from_files)(proposal, error))
        return NULL;
    if (options->name) {
        g_free(proposal->name);
        proposal->name = g_strdup(options->name);
    }
    tell_types(proposal);
    propose_hierarchies(proposal);
    propose_measures(proposal);
    g_autofree char *text = proposal_text(proposal);
    g_autoptr(Model) model = model_parse(options->folder, text, error);
    if (!model)
        g_prefix_error(error, "the model for this data would not be valid: ");
    return model ? g_steal_pointer(&text) : NULL;
}
