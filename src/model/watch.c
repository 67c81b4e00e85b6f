#include "model/watch.h"

#include "model/names.h"
#include "model/role.h"

#include <string.h>

/* Adds it unless `known` has its description, which then gains it. */
static void add_watch(Loans *loans, Watch watch, GPtrArray *known)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%d ", (int)watch.kind);
    Value blank = VALUE_NONE;
    Condition of_field = {CONDITION_STATE, .field = watch.field, .values = &blank, .n_values = 1};
    condition_describe(text, watch.condition ? watch.condition : &of_field);
    if (g_ptr_array_find_with_equal_func(known, text->str, g_str_equal, NULL))
        return;
    g_ptr_array_add(known, g_strdup(text->str));
    g_array_append_val(loans->watches, watch);
}

static bool reads_attribute(const json_t *test)
{
    bool reads = json_object_get(test, "user") != NULL;
    for (size_t i = 0; i < json_array_size(test); i++)
        reads |= reads_attribute(json_array_get(test, i));
    const char *key;
    json_t *inner;
    json_object_foreach((json_t *)test, key, inner) reads |= reads_attribute(inner);
    return reads;
}

/* A test that is the same for all users matters only when its outcome changes. */
static void watch_test(const Grant *grant, const char *name, json_t *test, GPtrArray *known)
{
    Loans *loans = grant->cube->loans;
    const Field *field = name_find(grant->cube->fields, name);
    if (field == loans->worst || reads_attribute(test)) {
        add_watch(loans,
                  (Watch){WATCH_VALUE, field == loans->worst ? loans->fields[LOAN_BUCKET] : field, NULL},
                  known);
        return;
    }
    json_auto_t *alone = json_pack("{sO}", name, test);
    Condition *condition = grant_condition(grant, alone, NULL, NULL);
    g_ptr_array_add(loans->watched_tests, condition);
    add_watch(loans, (Watch){WATCH_TEST, NULL, condition}, known);
}

static void watch_condition(const Grant *grant, json_t *spelling, GPtrArray *known)
{
    const char *name;
    json_t *test;
    json_object_foreach(spelling, name, test)
    {
        if (!g_str_equal(name, "any") && !g_str_equal(name, "all"))
            watch_test(grant, name, test, known);
        else
            for (size_t i = 0; i < json_array_size(test); i++)
                watch_condition(grant, json_array_get(test, i), known);
    }
}

static int compare_texts(const void *a, const void *b)
{
    return g_strcmp0(*(char *const *)a, *(char *const *)b);
}

static char *digest_of(GPtrArray *known)
{
    g_ptr_array_sort(known, compare_texts);
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    for (guint i = 0; i < known->len; i++)
        g_checksum_update(digest, known->pdata[i], (gssize)strlen(known->pdata[i]) + 1);
    return g_strndup(g_checksum_get_string(digest), 24);
}

static void choose_for(const Model *model, const CubeModel *cube)
{
    Loans *loans = cube->loans;
    g_autoptr(GPtrArray) known = g_ptr_array_new_with_free_func(g_free);
    loans->watches = g_array_new(FALSE, FALSE, sizeof(Watch));
    loans->watched_tests = g_ptr_array_new_with_free_func((GDestroyNotify)condition_free);
    add_watch(loans, (Watch){WATCH_DUE, loans->fields[LOAN_DPD], NULL}, known);
    const Field *values[] = {loans->fields[LOAN_BORROWER], loans->fields[LOAN_EVER_LATE]};
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        if (values[i])
            add_watch(loans, (Watch){WATCH_VALUE, values[i], NULL}, known);
    if (loans->closed)
        add_watch(loans, (Watch){WATCH_TEST, NULL, loans->closed}, known);
    loans->events_plan = digest_of(known);

    for (guint i = 0; i < model->roles->len; i++) {
        const GPtrArray *grants = ((const Role *)model->roles->pdata[i])->grants;
        for (guint j = 0; j < grants->len; j++) {
            const Grant *grant = grants->pdata[j];
            if (grant->cube != cube)
                continue;
            watch_condition(grant, grant->where, known);
            watch_condition(grant, grant->detail, known);
        }
    }
    loans->events_roles = digest_of(known);
}

void watches_choose(Model *model)
{
    for (guint i = 0; i < model->cubes->len; i++) {
        const CubeModel *cube = model->cubes->pdata[i];
        if (cube->loans && cube->loans->fields[LOAN_DPD])
            choose_for(model, cube);
    }
}
