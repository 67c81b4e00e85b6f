#include "cli/completion.h"

#include <string.h>

typedef struct {
    const char *word; /* being typed */
    size_t kept;      /* how much of it comes before the name, as in --by=region, */
    GString *out;
} Offers;

/* Where the last word stands. */
typedef struct {
    const char *folder, *cube;
    const GOptionEntry *option; /* whose value it is, or NULL */
    size_t position;            /* among the arguments */
} Situation;

static void offer(Offers *offers, const char *name)
{
    if (g_str_has_prefix(name, offers->word + offers->kept))
        g_string_append_printf(offers->out, "%.*s%s\n", (int)offers->kept, offers->word, name);
}

/* Each item is a struct whose first member is its name. */
static void offer_named(Offers *offers, const GPtrArray *items)
{
    for (guint i = 0; i < items->len; i++)
        offer(offers, *(const char *const *)items->pdata[i]);
}

static void offer_from_model(Offers *offers, const Situation *situation, const char *placeholder)
{
    g_autoptr(Model) model = model_read(situation->folder, NULL);
    if (!model)
        return;
    const struct {
        const char *placeholder;
        const GPtrArray *items;
    } sections[] = {{"CUBE", model->cubes},
                    {"SOURCE", model->sources},
                    {"REPLICA", model->replicas},
                    {"ROLE", model->roles}};
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
        if (g_str_equal(placeholder, sections[i].placeholder))
            offer_named(offers, sections[i].items);
    for (guint i = 0; i < model->cubes->len; i++) {
        const CubeModel *cube = model->cubes->pdata[i];
        if (situation->cube && !g_str_equal(situation->cube, cube->name))
            continue;
        if (g_str_has_prefix(placeholder, "FIELD"))
            offer_named(offers, cube->fields);
        if (g_str_has_prefix(placeholder, "MEASURE"))
            offer_named(offers, cube->measures);
    }
}

/* Such as [CUBE|REPLICA] or bash|zsh|fish. */
static void offer_choices(Offers *offers, const Situation *situation, const char *choices)
{
    g_auto(GStrv) parts = g_strsplit_set(choices, "[|]", -1);
    for (char **part = parts; *part; part++) {
        if (g_ascii_islower(**part))
            offer(offers, *part);
        else if (g_ascii_isupper(**part))
            offer_from_model(offers, situation, *part);
    }
}

static void offer_arguments(Offers *offers, const Situation *situation, const Command *command)
{
    g_auto(GStrv) forms = g_regex_split_simple(", | \\| ", command->arguments, 0, 0);
    for (char **form = forms; *form; form++) {
        g_auto(GStrv) places = g_strsplit(*form, " ", -1);
        if (situation->position < g_strv_length(places))
            offer_choices(offers, situation, places[situation->position]);
    }
}

static void offer_options(Offers *offers, const GOptionEntry *const *lists)
{
    for (; *lists; lists++) {
        for (const GOptionEntry *option = *lists; option->long_name; option++) {
            g_autofree char *name = g_strconcat("--", option->long_name, NULL);
            if (!(option->flags & G_OPTION_FLAG_HIDDEN))
                offer(offers, name);
        }
    }
    offer(offers, "--help");
}

static void offer_values(Offers *offers, const Situation *situation, const char *value)
{
    const char *placeholder = situation->option->arg_description, *comma = strrchr(value, ',');
    offers->kept = (size_t)((comma && strchr(placeholder, ',') ? comma + 1 : value) - offers->word);
    offer_choices(offers, situation, placeholder);
}

/* The option that takes a value, and that a word such as --by, --by=x or -o names; or NULL. */
static const GOptionEntry *option_with_value(const GOptionEntry *const *lists, const char *word)
{
    g_autofree char *name = g_strndup(word, strcspn(word, "="));
    for (; *lists && name[0] == '-' && name[1]; lists++)
        for (const GOptionEntry *option = *lists; option->long_name; option++)
            if (name[1] == '-' ? g_str_equal(name + 2, option->long_name) : name[1] == option->short_name)
                return option->arg_description ? option : NULL;
    return NULL;
}

static void follow(Situation *situation, const GOptionEntry *const *lists, const char *word)
{
    const GOptionEntry *option = situation->option ? situation->option : option_with_value(lists, word);
    const char *equals = strchr(word, '=');
    const char *value = situation->option ? word : equals ? equals + 1 : NULL;
    situation->option = value ? NULL : option;
    situation->position += !option && word[0] != '-';
    if (option && value && g_str_equal(option->long_name, "directory"))
        situation->folder = value;
    if (option && value && g_str_equal(option->long_name, "cube"))
        situation->cube = value;
}

bool complete_call(const Call *call, const GOptionEntry *const *lists, GError **error)
{
    Situation situation = {.folder = call->folder};
    char **word = call->arguments;
    for (; word[1]; word++)
        follow(&situation, lists, *word);

    g_autoptr(GString) out = g_string_new(NULL);
    Offers offers = {*word, 0, out};
    const char *equals = strchr(*word, '=');
    if (situation.option)
        offer_values(&offers, &situation, *word);
    else if (equals && (situation.option = option_with_value(lists, *word)))
        offer_values(&offers, &situation, equals + 1);
    else if (**word == '-')
        offer_options(&offers, lists);
    else
        offer_arguments(&offers, &situation, call->command);
    return print_text(out, error);
}

bool complete_line(const char *line, const Command *commands, size_t count, GError **error)
{
    /* The mark makes a last word also where none is begun. */
    g_autofree char *marked = g_strconcat(line, "_", NULL);
    g_auto(GStrv) words = NULL;
    int n_words = 0;
    if (!g_shell_parse_argv(marked, &n_words, &words, NULL) || n_words < 2 || !*words[n_words - 1])
        return true;
    char *last = words[n_words - 1];
    last[strlen(last) - 1] = '\0';

    Call call = {.arguments = words + 1, .folder = ".", .is_completing = true};
    for (; g_str_equal(*call.arguments, "-C") && call.arguments[1]; call.arguments += 2) {
        call.folder = call.arguments[1];
        if (call.folder == last)
            return true;
    }
    const char *name = *call.arguments++;
    g_autoptr(GString) out = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        call.command = &commands[i];
        if (name == last || (g_str_equal(name, "help") && *call.arguments == last))
            offer(&(Offers){last, 0, out}, commands[i].name);
        else if (g_str_equal(name, commands[i].name) && commands[i].run)
            return commands[i].run(&call, error);
    }
    return print_text(out, error);
}
