#include "init/hierarchies.h"

#include "init/name_hints.h"

enum {
    MOST_MEMBERS = 20000,
    MOST_CANDIDATES = 80,
    MOST_LEVELS = 5,
    MOST_HIERARCHIES = 6,
    ROWS_PER_MEMBER = 2,
    ROWS_READ = 100000,
    ONE_STRAY_IN = 8, /* members: two towns share a name, or a manager has moved */
};

/* Over the rows at `rows`, or with NULL over an even spread of all. */
static bool determines(const Sample *sample, const GArray *rows, const SampleColumn *fine,
                       const SampleColumn *coarse)
{
    g_autofree guint32 *parents = g_new0(guint32, fine->values->len);
    guint count = rows ? rows->len : sample_rows(sample), members = 0, strays = 0, told = 0;
    for (guint i = 0; i < count && strays * ONE_STRAY_IN <= column_count(fine); i += count / ROWS_READ + 1) {
        guint row = rows ? g_array_index(rows, guint, i) : i;
        guint32 *parent = &parents[column_at(fine, row)], own = column_at(coarse, row) + 1;
        if (column_at(fine, row) == NO_VALUE)
            continue;
        told++;
        members += !*parent;
        strays += *parent && *parent != own && *parent != G_MAXUINT32;
        *parent = !*parent || *parent == own ? own : G_MAXUINT32;
    }
    return members && strays * ONE_STRAY_IN <= members && told >= members * ROWS_PER_MEMBER;
}

bool column_determines(const Sample *sample, const SampleColumn *fine, const SampleColumn *coarse)
{
    return determines(sample, NULL, fine, coarse);
}

/* A snapshot repeats each contract, which would prove anything. So only its largest date is looked at. */
static GArray *telling_rows(const Proposal *proposal)
{
    const SampleColumn *date = proposal->date;
    g_autofree guint *sizes = g_new0(guint, date->values->len);
    guint32 largest = NO_VALUE;
    for (guint row = 0; row < date->codes->len; row++)
        largest = ++sizes[column_at(date, row)] > sizes[largest] ? column_at(date, row) : largest;
    GArray *rows = g_array_new(false, false, sizeof(guint));
    for (guint row = 0; row < date->codes->len; row++)
        if (proposal->kind == CUBE_EVENTS || column_at(date, row) == largest)
            g_array_append_val(rows, row);
    return rows;
}

/* Names are better members than numbers are. */
static int appeal(const SampleColumn *column)
{
    return name_hints(column->name, HINT_ID) ? 0 : g_str_has_suffix(column->name, "name") ? 2 : 1;
}

static bool is_candidate(const Proposal *proposal, const SampleColumn *column)
{
    bool is_own_key = proposal->key->len && column == proposal->key->pdata[proposal->key->len - 1];
    bool is_party = name_hints(column->name, HINT_PARTY) &&
                    (name_hints(column->name, HINT_ID) || !strchr(column->name, '_'));
    return column->type.kind == TYPE_TEXT && !is_own_key && !is_party &&
           column_count(column) <= MOST_MEMBERS &&
           (column_count(column) >= 2 || g_str_has_suffix(column->name, "country")) && column_count(column) &&
           !name_hints(column->name, HINT_CURRENCY) && !name_hints(column->name, HINT_CALENDAR) &&
           !g_regex_match_simple(
               "address|phone|fax|mail|first_?name|last_?name|[fl]name|full_?name|postal|zip", column->name,
               0, 0);
}

static int compare_candidates(const void *a, const void *b)
{
    const SampleColumn *left = *(SampleColumn *const *)a, *right = *(SampleColumn *const *)b;
    int order = (column_count(left) > column_count(right)) - (column_count(left) < column_count(right));
    return order ? order : appeal(left) - appeal(right);
}

static bool share_prefix(const SampleColumn *a, const SampleColumn *b)
{
    size_t length = strcspn(a->name, "_");
    return a->name[length] && strncmp(a->name, b->name, length + 1) == 0;
}

/* How much it adds to a hierarchy to have `fine` below `coarse`; 0 if it cannot be. */
static int link_between(const Sample *sample, const GArray *rows, const SampleColumn *coarse,
                        const SampleColumn *fine)
{
    bool is_kin = share_prefix(coarse, fine), is_country = g_str_has_suffix(coarse->name, "country");
    if (column_count(coarse) == 1)
        return is_country && (is_kin || g_regex_match_simple("^(state|region|province)", fine->name, 0, 0))
                   ? 6 + 6 * is_kin
                   : 0;
    bool is_finer = column_count(fine) > column_count(coarse) ||
                    (is_kin && g_str_has_suffix(coarse->name, "city") && appeal(fine) == 2);
    if (!is_finer || !determines(sample, rows, fine, coarse))
        return 0;
    return 6 + appeal(fine) + appeal(coarse) + 4 * is_kin;
}

/* A number that stands for one name, or for one customer, adds no level. */
static bool is_alias(const Sample *sample, const SampleColumn *id)
{
    for (guint i = 0; i < sample->columns->len; i++) {
        const SampleColumn *other = sample->columns->pdata[i];
        bool is_better =
            appeal(other) > 0 ? other->type.kind == TYPE_TEXT : name_hints(other->name, HINT_PARTY);
        if (other != id && is_better &&
            (share_prefix(id, other) ||
             (column_count(other) * 10 >= column_count(id) * 9 && column_determines(sample, id, other))))
            return true;
    }
    return false;
}

typedef struct {
    int worth, above; /* of the best chain that ends here, and the place before it in that; or -1 */
    int levels;
} Chain;

/* The columns are by their number of values. It takes the chain's out of `is_free`. */
static GPtrArray *take_best_chain(const GPtrArray *columns, const int *links, bool *is_free)
{
    int count = (int)columns->len, end = -1;
    g_autofree Chain *chains = g_new0(Chain, columns->len + 1);
    for (int fine = 0; fine < count; fine++) {
        chains[fine] = (Chain){0, -1, 1};
        for (int coarse = 0; is_free[fine] && coarse < fine; coarse++) {
            int link = links[coarse * count + fine];
            if (is_free[coarse] && link > 0 && chains[coarse].levels < MOST_LEVELS &&
                chains[coarse].worth + link > chains[fine].worth)
                chains[fine] = (Chain){chains[coarse].worth + link, coarse, chains[coarse].levels + 1};
        }
        end = chains[fine].worth > (end < 0 ? 0 : chains[end].worth) ? fine : end;
    }
    GPtrArray *levels = g_ptr_array_new();
    for (; end >= 0; end = chains[end].above) {
        g_ptr_array_insert(levels, 0, columns->pdata[end]);
        is_free[end] = false;
    }
    return levels;
}

static char *name_of_chain(const Proposal *proposal, const GPtrArray *levels)
{
    const SampleColumn *top = levels->pdata[0], *leaf = levels->pdata[levels->len - 1];
    g_autofree char *prefix = share_prefix(top, leaf) ? g_strndup(top->name, strcspn(top->name, "_")) : NULL;
    if (prefix && !entries_have(proposal->hierarchies, prefix))
        return g_steal_pointer(&prefix);
    return g_strconcat(top->name, "_to_", leaf->name, NULL);
}

void propose_hierarchies(Proposal *proposal)
{
    const Sample *sample = proposal->sample;
    g_autoptr(GArray) rows = telling_rows(proposal);
    g_autoptr(GPtrArray) columns = g_ptr_array_new();
    for (guint i = 0; i < sample->columns->len && columns->len < MOST_CANDIDATES; i++)
        if (is_candidate(proposal, sample->columns->pdata[i]) &&
            (appeal(sample->columns->pdata[i]) || !is_alias(sample, sample->columns->pdata[i])))
            g_ptr_array_add(columns, sample->columns->pdata[i]);
    g_ptr_array_sort(columns, compare_candidates);
    guint count = columns->len;
    g_autofree int *links = g_new0(int, (size_t)count *count + 1);
    g_autofree bool *is_free = g_new(bool, count + 1);
    for (guint fine = 0; fine < count; fine++) {
        is_free[fine] = true;
        for (guint coarse = 0; coarse < fine; coarse++)

            links[coarse * count + fine] =
                link_between(sample, rows, columns->pdata[coarse], columns->pdata[fine]);
    }
    while (proposal->hierarchies->len < MOST_HIERARCHIES) {
        g_autoptr(GPtrArray) levels = take_best_chain(columns, links, is_free);
        if (levels->len == 0)
            break;
        g_autofree char *name = name_of_chain(proposal, levels);
        g_autofree char *listed = columns_listed(levels, ", ");
        g_autofree char *shown = columns_listed(levels, " > ");
        entries_add(proposal->hierarchies, name, "%s", listed);
        proposal_decided(proposal, "a hierarchy: %s", shown);
    }
}
