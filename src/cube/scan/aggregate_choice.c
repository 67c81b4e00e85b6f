#include "cube/scan/aggregate_choice.h"

/* A field that the query reads, and the ids of those that can stand in for it: itself first. */
typedef struct {
    const Field *field;
    uint64_t ids[3];
    bool is_single; /* whether it has one value in each group */
} Need;

struct AggregateChoice {
    const Tallies *tallies;
    GArray *needs;                /* of Need */
    size_t last_place, last_rows; /* of the aggregate that a search last found */
};

static void add_field(AggregateChoice *choice, const Field *field, bool is_single)
{
    for (guint i = 0; i < choice->needs->len; i++) {
        Need *known = &g_array_index(choice->needs, Need, i);
        if (known->field == field) {
            known->is_single |= is_single;
            return;
        }
    }
    bool of_months = field->kind == FIELD_YEAR || field->kind == FIELD_QUARTER;
    Need need = {field, {field_id(field, field->kind), field_id(field, FIELD_COLUMN)}, is_single};
    need.ids[2] = of_months ? field_id(field, FIELD_MONTH) : need.ids[1];
    g_array_append_val(choice->needs, need);
}

/* `is_required` says whether every row that passes must meet this part of the condition. */
static void add_condition(AggregateChoice *choice, const Condition *condition, bool is_required)
{
    if (!condition->children) {
        add_field(choice, condition->field,
                  is_required && condition->kind == CONDITION_IN && condition->n_values == 1);
        return;
    }
    is_required &= condition->kind == CONDITION_ALL ||
                   (condition->kind == CONDITION_ANY && condition->children->len == 1);
    for (guint i = 0; i < condition->children->len; i++)
        add_condition(choice, condition->children->pdata[i], is_required);
}

AggregateChoice *aggregate_choice_new(const GPtrArray *fields, const Condition *where, const Tallies *tallies)
{
    AggregateChoice *choice = g_new0(AggregateChoice, 1);
    choice->tallies = tallies;
    choice->needs = g_array_new(FALSE, FALSE, sizeof(Need));
    for (guint i = 0; i < fields->len; i++)
        add_field(choice, fields->pdata[i], true);
    if (where)
        add_condition(choice, where, true);
    return choice;
}

void aggregate_choice_free(AggregateChoice *choice)
{
    g_array_unref(choice->needs);
    g_free(choice);
}

static bool has_tallies(const AggregateChoice *choice, const Part *part)
{
    for (guint i = 0; i < choice->tallies->tallies->len; i++)
        if (!part_find(part, tallies_at(choice->tallies, i)->id))
            return false;
    return true;
}

static bool has_all(const AggregateChoice *choice, const Part *aggregate)
{
    for (guint i = 0; i < choice->needs->len; i++) {
        const Need *need = &g_array_index(choice->needs, Need, i);
        const Strip *strip = aggregate->columns[need->field->column->index];
        if (!strip || (strip->id != need->ids[0] && strip->id != need->ids[1] && strip->id != need->ids[2]))
            return false;
    }
    return has_tallies(choice, aggregate);
}

/* Distinct counts do not add up, so each group must be one row of the aggregate. */
static bool has_same_groups(const AggregateChoice *choice, const Part *aggregate, const SegmentDates *at)
{
    const CubeModel *model = choice->tallies->cube->model;
    if (aggregate->n_dates && at->n_dates > 1)
        return false;
    for (guint column = 0; column < model->columns->len; column++) {
        const Strip *strip = aggregate->columns[column];
        bool grouped = !strip || column == model->date->index;
        for (guint i = 0; !grouped && i < choice->needs->len; i++) {
            const Need *need = &g_array_index(choice->needs, Need, i);
            grouped = need->is_single && need->ids[0] == strip->id;
        }
        if (!grouped)
            return false;
    }
    return true;
}

static bool asks_for_all(const SegmentDates *at, const Part *part)
{
    size_t found = 0;
    for (size_t i = 0; i < at->n_dates && found < part->n_dates; i++)
        found += at->dates[i] == part->dates[found].date;
    return found == part->n_dates;
}

static bool serves(const AggregateChoice *choice, const Part *part, const SegmentDates *at, bool whole)
{
    return (whole || part->n_dates) && has_all(choice, part) &&
           (!choice->tallies->has_distinct || has_same_groups(choice, part, at));
}

static const Part *smallest(AggregateChoice *choice, const Segment *aggregates, const SegmentDates *at,
                            bool whole)
{
    /* Neighbouring segments mostly have the same aggregates, and a search costs as much as reading a small
     * one. */
    const Part *usual =
        choice->last_place < aggregates->n_parts ? &aggregates->parts[choice->last_place] : NULL;
    if (usual && usual->rows <= choice->last_rows + choice->last_rows / 4 && serves(choice, usual, at, whole))
        return usual;
    const Part *best = NULL;
    for (const Part *part = aggregates->parts; part < aggregates->parts + aggregates->n_parts; part++)
        if ((!best || part->rows < best->rows) && serves(choice, part, at, whole))
            best = part;
    choice->last_place = best ? (size_t)(best - aggregates->parts) : 0;
    choice->last_rows = best ? best->rows : 0;
    return best;
}

const Part *aggregate_choose(AggregateChoice *choice, const SegmentDates *at, bool alone)
{
    const Cube *cube = choice->tallies->cube;
    const Segment *aggregates = cube->aggregates[at->segment];
    if (!aggregates || (choice->tallies->has_distinct && !alone))
        return NULL;
    return smallest(choice, aggregates, at, asks_for_all(at, cube->segments[at->segment]->parts));
}

const Part *aggregate_choose_of_summary(AggregateChoice *choice, const SummaryFiles *summary,
                                        bool use_aggregates)
{
    for (guint i = 0; i < choice->needs->len; i++)
        if (g_array_index(choice->needs, Need, i).field->column->index >=
            choice->tallies->cube->model->columns->len)
            return NULL;
    const Part *best = use_aggregates && !choice->tallies->has_distinct
                           ? smallest(choice, summary->aggregates, &(SegmentDates){0}, true)
                           : NULL;
    return best || !has_tallies(choice, summary->groups->parts) ? best : summary->groups->parts;
}
