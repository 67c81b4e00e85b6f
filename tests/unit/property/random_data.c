#include "check.h"
#include "property/world.h"

#define BLOCK 4096

static int usual_size(GRand *dice)
{
    return PICK(dice, int, 3, 40, 300, 1500, BLOCK, BLOCK, BLOCK, 2 * BLOCK, 2 * BLOCK, 3 * BLOCK, 5 * BLOCK);
}

static int size_near(GRand *dice, int usual)
{
    return PICK(dice, int, usual, usual, usual, usual, usual - 1, usual - 1, usual + 1, usual + 1,
                usual + usual / 50, usual + usual / 9, usual / 2, 1, 0);
}

void world_plan_days(World *world)
{
    GRand *dice = world->dice;
    int usual = usual_size(dice);
    Day day = {.date = date_from_civil((Civil){2023, 12, 24}) + PICK(dice, int, 0, 5, 63, 95)};
    for (int count = 1 + below(dice, 7); count > 0; count--) {
        day.date += PICK(dice, int, 1, 1, 1, 1, 2, 3, 31, 92, 366);
        day.edition = g_rand_int(dice);
        day.first_key += chance(dice, 12) ? 2 * usual : below(dice, (size_t)usual / 50 + 2);
        day.n_rows = size_near(dice, usual);
        g_array_append_val(world->days, day);
    }
}

static void append_cell(GString *csv, Type type, const Value *value)
{
    if (type.kind != TYPE_TEXT || value->state != VALUE_SET) {
        value_append(csv, type, value);
        return;
    }
    g_autoptr(GString) text = g_string_new(value->text);
    g_string_replace(text, "\"", "\"\"", 0);
    g_string_append_printf(csv, "\"%s\"", text->str);
}

/* Only a file with no date column takes its date from its name, which is how a date can be empty. */
static bool is_in_file(const World *world, const Day *day, const Column *column)
{
    return column != world->cube->date || day->n_rows > 0;
}

static void append_header(GString *csv, const World *world, const Day *day)
{
    for (size_t i = 0; i < world->cube->n_stored; i++) {
        const Column *column = world->cube->columns->pdata[i];
        if (is_in_file(world, day, column))
            g_string_append_printf(csv, "%s,", column->name);
    }
    csv->str[csv->len - 1] = '\n';
}

static void append_row(GString *csv, const World *world, const Day *day, uint64_t key)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < world->cube->n_stored; i++) {
        const Column *column = world->cube->columns->pdata[i];
        if (!is_in_file(world, day, column))
            continue;
        Value value = column == world->cube->date
                          ? VALUE_NUMBER(day->date)
                          : recipe_value(&g_array_index(world->recipes, Recipe, i), key, day->edition, text);
        append_cell(csv, column->type, &value);
        g_string_append_c(csv, ',');
    }
    csv->str[csv->len - 1] = '\n';
}

/* Keys run on from the day's first, but for a few that are missing from this edition. */
static GArray *keys_of(World *world, const Day *day)
{
    GArray *keys = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (uint64_t key = day->first_key; keys->len < (guint)day->n_rows; key++)
        if (mix(key, day->edition) % 150)
            g_array_append_val(keys, key);

    uint64_t *order = (uint64_t *)keys->data;
    for (guint left = chance(world->dice, 50) ? keys->len : 0; left > 1; left--) {
        int other = below(world->dice, left);
        uint64_t key = order[other];
        order[other] = order[left - 1];
        order[left - 1] = key;
    }
    return keys;
}

static void write_file(const char *folder, Date date, const GString *csv)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *path = g_strdup_printf("%s/%s.csv", folder, date_text(date).text);
    g_file_set_contents_full(path, csv->str, (gssize)csv->len, G_FILE_SET_CONTENTS_CONSISTENT, 0600, &error);
    assert_no_error(error);
}

static void write_day(World *world, Day *day)
{
    g_autoptr(GString) csv = g_string_new(NULL);
    append_header(csv, world, day);
    g_autoptr(GArray) keys = keys_of(world, day);
    for (guint i = 0; i < keys->len; i++)
        append_row(csv, world, day, g_array_index(keys, uint64_t, i));
    write_file(world->folder, day->date, csv);
    day->is_written = true;
}

void world_write_rows(const World *world, const Table *rows, const char *folder)
{
    for (guint i = 0; i < world->days->len; i++) {
        Day day = {.date = g_array_index(world->days, Day, i).date};
        g_autoptr(GString) body = g_string_new(NULL);
        for (size_t row = 0; row < rows->n_rows; row++) {
            const Value *values = table_row(rows, row);
            if (values[world->cube->date->index].number != day.date)
                continue;
            for (guint column = 0; column < rows->columns->len; column++) {
                append_cell(body, g_array_index(rows->columns, TableColumn, column).type, &values[column]);
                g_string_append_c(body, column + 1 < rows->columns->len ? ',' : '\n');
            }
            day.n_rows++;
        }
        g_autoptr(GString) csv = g_string_new(NULL);
        append_header(csv, world, &day);
        write_file(folder, day.date, g_string_append(csv, body->str));
    }
}

static Day *random_day(World *world)
{
    return &g_array_index(world->days, Day, below(world->dice, world->days->len));
}

bool world_write_days(World *world, int percent)
{
    bool wrote = false;
    const Day *certain = random_day(world);
    for (guint i = 0; i < world->days->len; i++) {
        Day *day = &g_array_index(world->days, Day, i);
        if (!day->is_written && (day == certain || chance(world->dice, percent))) {
            write_day(world, day);
            wrote = true;
        }
    }
    return wrote;
}

/* Never down to no rows, as a file that has become empty removes nothing. */
void world_correct_day(World *world)
{
    Day *day = random_day(world);
    int n_rows = size_near(world->dice, MAX(day->n_rows, 4));
    /* A day of very few rows could come out the same, and then nothing would be loaded. */
    day->n_rows = MAX(n_rows, 1) + (n_rows < 4 && MAX(n_rows, 1) == day->n_rows);
    day->edition = g_rand_int(world->dice);
    if (chance(world->dice, 20))
        day->first_key += (uint64_t)day->n_rows;
    write_day(world, day);
}

Value world_sample(World *world, const Column *column, GString *text)
{
    const Day *day = random_day(world);
    if (column == world->cube->date)
        return VALUE_NUMBER(day->date);
    Recipe recipe = g_array_index(world->recipes, Recipe, column->index);
    recipe.blank_percent = 0;
    uint64_t key = day->first_key + (uint64_t)below(world->dice, (size_t)day->n_rows + 2);
    return recipe_value(&recipe, key, day->edition, text);
}
