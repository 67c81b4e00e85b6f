#include "init/model_text.h"

#include "init/families.h"

#include <jansson.h>

/* Any text as a YAML scalar, for the caller to free. A JSON string is one. */
static char *scalar(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    if (g_regex_match_simple("^(?!(null|true|false)$)[\\p{L}_][\\w./-]*$", valid,
                             G_REGEX_CASELESS | G_REGEX_DOLLAR_ENDONLY, 0))
        return g_steal_pointer(&valid);
    json_auto_t *string = json_string(valid);
    return json_dumps(string, JSON_ENCODE_ANY);
}

static void append_scalar(GString *out, const char *text)
{
    g_autofree char *spelled = scalar(text);
    g_string_append(out, spelled);
}

/* A line of a feed or a lookup. NULL has none. */
static void append_setting(GString *out, const char *key, const char *text)
{
    if (!text)
        return;
    g_string_append_printf(out, "        %s: ", key);
    append_scalar(out, text);
    g_string_append_c(out, '\n');
}

static bool is_marked(const SampleColumn *column, const Family *lookup, const BlankMarker *marker)
{
    if (column->lookup != lookup)
        return false;
    if (!marker->column)
        return lookup || column->origin == FROM_ROWS;
    return g_str_equal(lookup ? column->name_in_lookup : column->name, marker->column);
}

/* A marker that the user stated holds for every column. */
static void append_blanks(GString *out, const Proposal *proposal, const Family *lookup, const GArray *blanks)
{
    bool is_by_column = false;
    for (guint i = 0; i < blanks->len; i++)
        is_by_column |= g_array_index(blanks, BlankMarker, i).column != NULL;
    g_autoptr(GString) all = g_string_new(NULL);
    for (guint k = 0; k < (is_by_column ? proposal->sample->columns->len : 1); k++) {
        const SampleColumn *column = proposal->sample->columns->pdata[k];
        g_autoptr(GString) own = g_string_new(NULL);
        for (guint i = 0; i < blanks->len; i++) {
            const BlankMarker *marker = &g_array_index(blanks, BlankMarker, i);
            if (!is_by_column || is_marked(column, lookup, marker))
                append_scalar(g_string_append(own, own->len ? ", " : ""), marker->text);
        }
        if (is_by_column && own->len)
            g_string_append_printf(all, "%s%s: [%s]", all->len ? ", " : "", column->name, own->str);
        else if (!is_by_column)
            g_string_append(all, own->str);
    }
    if (all->len)
        g_string_append_printf(out, is_by_column ? "        blanks: {%s}\n" : "        blanks: [%s]\n",
                               all->str);
}

static void append_notation(GString *out, const Proposal *proposal, const Family *lookup)
{
    const Notation *notation = lookup ? &lookup->notation : &proposal->notation;
    append_setting(out, "encoding", notation->encoding);
    append_setting(out, "sheet", notation->sheet);
    append_setting(out, "date_format", notation->date_format);
    append_setting(out, "decimal", !notation->decimal ? NULL : notation->decimal == ',' ? "comma" : "point");
    if (notation->blanks)
        append_blanks(out, proposal, lookup, notation->blanks);
    for (guint i = 0; notation->header && i < notation->header->len; i++) {
        append_scalar(g_string_append(out, i ? ", " : "        header: ["), notation->header->pdata[i]);
        g_string_append(out, i + 1 < notation->header->len ? "" : "]\n");
    }
}

static void append_renames(GString *out, const Sample *sample)
{
    bool has_any = false;
    for (guint i = 0; i < sample->columns->len; i++) {
        const SampleColumn *column = sample->columns->pdata[i];
        if (column->origin != FROM_ROWS || !column_is_renamed(column))
            continue;
        append_scalar(g_string_append(out, has_any ? ", " : "        rename: {"), column->header);
        g_string_append_printf(out, ": %s", column->name);
        has_any = true;
    }
    g_string_append(out, has_any ? "}\n" : "");
}

/* The day is cut from the text, so that the feed's own rules then read it. */
static void append_reshape(GString *out, const SampleColumn *day)
{
    g_autoptr(GString) name = g_string_new(day->of->header);
    g_string_replace(name, "\"", "\"\"", 0);
    g_autofree char *sql =
        g_strdup_printf("SELECT *, regexp_replace(\"%s\"::VARCHAR, '[T, ]+[0-9]+:.*', '') AS %s FROM input",
                        name->str, day->name);
    append_setting(out, "reshape", sql);
}

static void append_file_feed(GString *out, const Proposal *proposal, const Family *family)
{
    g_autofree char *pattern = family_pattern(family, proposal->date->origin == FROM_FILE_NAME);
    g_string_append_printf(out, "      %s:\n", family->name);
    append_setting(out, "files", pattern);
    append_notation(out, proposal, NULL);
    if (proposal->date->of)
        append_reshape(out, proposal->date);
    append_renames(out, proposal->sample);
    for (guint i = 0; i < proposal->sample->columns->len; i++) {
        const SampleColumn *column = proposal->sample->columns->pdata[i];
        if (column->origin != FROM_FEED)
            continue;
        g_string_append_printf(out, "        set: {%s: ", column->name);
        append_scalar(out, family->name);
        g_string_append(out, "}\n");
    }
}

static void append_database_feed(GString *out, const Proposal *proposal)
{
    static const char *const days[] = {"mon", "tue", "wed", "thu", "fri", "sat", "sun"};
    const char *time = proposal->quoted_time;
    g_autofree char *by_time = time ? g_strdup_printf("SELECT * FROM %s WHERE %s >= :date AND %s < :to",
                                                      proposal->relation, time, time)
                                    : NULL;
    g_string_append(out, "      all:\n        source: db\n");
    append_setting(out, "table", by_time ? NULL : proposal->options->table);
    append_setting(out, "sql", by_time ? by_time : proposal->options->sql);
    append_setting(out, "date_format", proposal->notation.date_format);
    append_renames(out, proposal->sample);
    for (unsigned i = 0, shown = 0; i < G_N_ELEMENTS(days); i++)
        if (proposal->weekdays >> i & 1)
            g_string_append_printf(out, "%s%s%s", shown++ ? ", " : "        days: [", days[i],
                                   proposal->weekdays >> (i + 1) ? "" : "]\n");
    if (proposal->start != NO_DATE)
        g_string_append_printf(out, "    start: %s  # the first date that is asked for\n",
                               date_text(proposal->start).text);
}

static void append_lookup(GString *out, const Proposal *proposal, const Family *lookup)
{
    g_autofree char *pattern = family_pattern(lookup, false);
    g_string_append_printf(out, "      %s:\n", lookup->name);
    append_setting(out, "files", pattern);
    append_notation(out, proposal, lookup);
    g_string_append_printf(out, "        on: %s\n        take: [", lookup->on->name);
    for (guint i = 0, taken = 0; i < proposal->sample->columns->len; i++) {
        const SampleColumn *column = proposal->sample->columns->pdata[i];
        if (column->lookup != lookup)
            continue;
        g_autofree char *theirs = scalar(column->header);
        g_string_append(out, taken++ ? ", " : "");
        if (column_is_renamed(column))
            g_string_append_printf(out, "{%s: %s}", theirs, column->name);
        else
            g_string_append(out, column->name);
    }
    g_string_append(out, "]\n");
}

static void append_columns(GString *out, const Sample *sample)
{
    g_string_append(out, "\n    columns:  # remove those that you do not need\n");
    for (guint i = 0; i < sample->columns->len; i++) {
        const SampleColumn *column = sample->columns->pdata[i];
        g_string_append_printf(out, "      %s: %s", column->name, type_kind_name(column->type.kind));
        if (column->type.kind == TYPE_DECIMAL)
            g_string_append_printf(out, "(%d,%d)", column->type.precision, column->type.scale);
        g_string_append_c(out, '\n');
    }
}

static void append_entries(GString *out, const char *heading, const GArray *entries, const char *brackets)
{
    if (entries->len)
        g_string_append_printf(out, "\n    %s\n", heading);
    for (guint i = 0; i < entries->len; i++)
        g_string_append_printf(out, "      %s: %c%s%c\n", g_array_index(entries, Entry, i).name, brackets[0],
                               g_array_index(entries, Entry, i).definition, brackets[1]);
}

static void append_head(GString *out, const Proposal *proposal)
{
    g_autofree char *title = g_strdelimit(g_strdup(proposal->name), "_-", ' ');
    *title = g_ascii_toupper(*title);
    g_string_append(out,
                    "# yaml-language-server: $schema=" SCHEMA_FILE "\n"
                    "# Written by `daybook init`. Change what you like, and run `daybook refresh`.\ntitle: ");
    append_scalar(out, title);
    if (proposal->url) {
        append_scalar(g_string_append(out, "\n\nsources:\n  db: "), proposal->url);
        g_string_append(out, strstr(proposal->url, "${") ? "  # ${NAME} reads the environment" : "");
    }
    append_scalar(g_string_append(out, "\n\ncubes:\n  "), proposal->name);
    g_string_append(out,
                    proposal->kind == CUBE_SNAPSHOTS
                        ? ":\n    kind: snapshots  # one row per key per date; a cell shows its latest date\n"
                        : ":\n    kind: events  # rows that add up over time\n");
    g_autofree char *key = columns_listed(proposal->key, ", ");
    g_string_append_printf(out, "    date: %s\n", proposal->date->name);
    if (*key)
        g_string_append_printf(out, "    key: [%s]\n", key);
}

char *proposal_text(const Proposal *proposal)
{
    GString *out = g_string_new(NULL);
    append_head(out, proposal);
    append_columns(out, proposal->sample);
    g_string_append(out, "\n    feeds:  # where the rows come from\n");
    for (guint i = 0; i < proposal->feeds->len; i++)
        append_file_feed(out, proposal, proposal->feeds->pdata[i]);
    if (proposal->url)
        append_database_feed(out, proposal);
    if (proposal->lookups->len)
        g_string_append(out, "\n    lookups:  # joined as each date is loaded\n");
    for (guint i = 0; i < proposal->lookups->len; i++)
        append_lookup(out, proposal, proposal->lookups->pdata[i]);
    append_entries(out, "bands:  # `from` holds the lower bounds", proposal->bands, "{}");
    append_entries(out, "hierarchies:  # the widest level first", proposal->hierarchies, "[]");
    append_entries(out, "measures:  # count, distinct, sum, min, max, average or formula", proposal->measures,
                   "{}");
    if (proposal->loans)
        g_string_append_printf(
            out, "\n    # Which column plays which part. It switches on the loan reports.\n    loans: {%s}\n",
            proposal->loans);
    return g_string_free(out, false);
}
