#include "query/marks.h"

#include "base/dates.h"

GArray *marks_among(const GArray *marks, const GArray *dates)
{
    GArray *found = g_array_new(FALSE, FALSE, sizeof(DateMark));
    for (guint i = 0; i < marks->len; i++) {
        const DateMark *mark = &g_array_index(marks, DateMark, i);
        if (dates_has(dates, mark->date))
            g_array_append_vals(found, mark, 1);
    }
    return found;
}

static json_t *object_under(json_t *object, const char *key)
{
    if (!json_object_get(object, key))
        json_object_set_new(object, key, json_object());
    return json_object_get(object, key);
}

json_t *marks_to_json(const GArray *marks)
{
    json_t *json = marks->len ? json_object() : NULL;
    for (guint i = 0; i < marks->len; i++) {
        const DateMark *mark = &g_array_index(marks, DateMark, i);
        json_t *own = object_under(json, date_text(mark->date).text);
        if (mark->feed) {
            json_object_set_new(object_under(own, "carried"), mark->feed,
                                json_string(date_text(mark->carried_from).text));
            continue;
        }
        json_object_set_new(own, "restated", json_string(instant_text(mark->restated).text));
    }
    return json;
}

static bool is_of_kind(const DateMark *mark, bool carried)
{
    return (mark->feed != NULL) == carried;
}

/* Counts dates, of which one may have several carried feeds. */
size_t marks_count(const GArray *marks, bool carried)
{
    size_t count = 0;
    Date last = NO_DATE;
    for (guint i = 0; i < marks->len; i++) {
        const DateMark *mark = &g_array_index(marks, DateMark, i);
        if (is_of_kind(mark, carried) && mark->date != last) {
            last = mark->date;
            count++;
        }
    }
    return count;
}

static char *sentence_of(const DateMark *mark)
{
    if (mark->feed)
        return g_strdup_printf("On %s, the rows of the feed %s are carried forward from %s.",
                               date_text(mark->date).text, mark->feed, date_text(mark->carried_from).text);
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_local(mark->restated);
    g_autofree char *text = g_date_time_format(time, "%F %R %:z");
    return g_strdup_printf("%s was restated on %s.", date_text(mark->date).text, text);
}

static void add_kind(GStrvBuilder *sentences, const GArray *marks, bool carried, size_t most)
{
    size_t count = marks_count(marks, carried);
    Date first = NO_DATE, last = NO_DATE;
    for (guint i = 0; i < marks->len; i++) {
        const DateMark *mark = &g_array_index(marks, DateMark, i);
        if (!is_of_kind(mark, carried))
            continue;
        first = first == NO_DATE ? mark->date : first;
        last = mark->date;
        g_autofree char *sentence = count <= most ? sentence_of(mark) : NULL;
        if (sentence)
            g_strv_builder_add(sentences, sentence);
    }
    if (count <= most)
        return;
    g_autofree char *summary =
        g_strdup_printf("%zu dates between %s and %s %s.", count, date_text(first).text, date_text(last).text,
                        carried ? "have rows carried forward from an earlier date" : "were restated");
    g_strv_builder_add(sentences, summary);
}

char **marks_sentences(const GArray *marks, size_t most)
{
    g_autoptr(GStrvBuilder) sentences = g_strv_builder_new();
    add_kind(sentences, marks, false, most);
    add_kind(sentences, marks, true, most);
    return g_strv_builder_end(sentences);
}
