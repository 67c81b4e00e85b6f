#include "replica/reconcile/listing.h"

#include <stdlib.h>

enum {
    SHOWN_BYTES = 1000, /* of a value */
};

typedef enum {
    LISTED_TABLE,
    LISTED_DIFFERENCE,
    LISTED_KEY,
    LISTED_COLUMN,
    LISTED_SOURCE,
    LISTED_TARGET,
    LISTED_ROWS,
    N_LISTED,
} Listed;

typedef struct {
    const Listing *listing;
    const Pairing *pairing;
    Verdict *verdict;
    int64_t listed, unlisted;
    Spelled *cells[N_SIDES];
} Lister;

Table *listing_table_new(void)
{
    static const char *const names[N_LISTED] = {"table",  "difference", "key", "column",
                                                "source", "target",     "rows"};
    Table *table = table_new();
    for (Listed i = 0; i < N_LISTED; i++)
        table_add_column(table, names[i], (Type){.kind = i == LISTED_ROWS ? TYPE_INTEGER : TYPE_TEXT}, NULL);
    return table;
}

static Value *add_line(const Listing *listing, const Pairing *pairing, const char *difference,
                       const char *column)
{
    Value *line = table_add_rows(listing->table, 1);
    for (Listed i = 0; i < N_LISTED; i++)
        line[i] = listing->spells_blanks && i != LISTED_ROWS ? table_text(listing->table, "", 0) : VALUE_NONE;
    line[LISTED_TABLE] = table_text(listing->table, pairing->shape[SIDE_SOURCE]->name, -1);
    line[LISTED_DIFFERENCE] = table_text(listing->table, difference, -1);
    if (column)
        line[LISTED_COLUMN] = table_text(listing->table, column, -1);
    return line;
}

void listing_add_lone_columns(const Listing *listing, const Pairing *pairing, Side side)
{
    for (guint i = 0; i < pairing->lone[side]->len; i++)
        add_line(listing, pairing, side == SIDE_SOURCE ? "missing column" : "extra column",
                 pairing->lone[side]->pdata[i]);
}

/* A long value is shown from about `from`. */
static void append_shown(GString *out, Spelled cell, size_t from, bool is_quoted)
{
    if (cell.state == SPELLED_NULL) {
        g_string_append(out, "NULL");
        return;
    }
    size_t end = MIN(from + SHOWN_BYTES, cell.length);
    while (from && from < end && (cell.text[from] & 0xc0) == 0x80)
        from++;
    while (end > from && end < cell.length && (cell.text[end] & 0xc0) == 0x80)
        end--;
    g_autofree char *text = g_utf8_make_valid(cell.text + from, (gssize)(end - from));
    const char *quote = is_quoted && g_regex_match_simple("^$|^NULL$|^\\s|\\s$|, ", text, 0, 0) ? "'" : "";
    g_string_append_printf(out, "%s%s%s%s%s", quote, from ? "…" : "", text, end < cell.length ? "…" : "",
                           quote);
}

static Value show_key(const Lister *lister, Side side)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < lister->pairing->n_key; i++) {
        g_string_append_printf(text, "%s%s=", i ? ", " : "",
                               COLUMN_PAIR(lister->pairing, i)->column[SIDE_SOURCE]->name);
        append_shown(text, lister->cells[side][i], 0, true);
    }
    return table_text(lister->listing->table, text->str, -1);
}

static void list_change(const Lister *lister, guint at, Value key)
{
    const Listing *listing = lister->listing;
    Spelled ours = lister->cells[SIDE_SOURCE][at], theirs = lister->cells[SIDE_TARGET][at];
    size_t alike = 0;
    while (alike < MIN(ours.length, theirs.length) && ours.text[alike] == theirs.text[alike])
        alike++;
    Value *line = add_line(listing, lister->pairing, "changed",
                           COLUMN_PAIR(lister->pairing, at)->column[SIDE_SOURCE]->name);
    line[LISTED_KEY] = key;
    line[LISTED_ROWS] = VALUE_NUMBER(1);
    for (Side side = 0; side < N_SIDES; side++) {
        g_autoptr(GString) text = g_string_new(NULL);
        Spelled cell = lister->cells[side][at];
        append_shown(text, cell, alike < SHOWN_BYTES - 4 ? 0 : alike - SHOWN_BYTES / 10,
                     listing->spells_blanks);
        if (listing->spells_blanks || cell.state != SPELLED_NULL)
            line[LISTED_SOURCE + side] = table_text(listing->table, text->str, -1);
    }
}

static bool list_fault(const Difference *difference, void *data, G_GNUC_UNUSED GError **error)
{
    Lister *lister = data;
    const Pairing *pairing = lister->pairing;
    const char *source = difference->packed[SIDE_SOURCE], *target = difference->packed[SIDE_TARGET];
    *(!target   ? &lister->verdict->missing
      : !source ? &lister->verdict->extra
                : &lister->verdict->changed) += difference->copies;
    if (!lister->listing || (lister->listing->limit && lister->listed == lister->listing->limit)) {
        lister->unlisted += difference->copies;
        return true;
    }
    lister->listed++;
    for (Side side = 0; side < N_SIDES; side++)
        if (difference->packed[side])
            cells_unpack(difference->packed[side], lister->cells[side], pairing->pairs->len);
    Value key = show_key(lister, source ? SIDE_SOURCE : SIDE_TARGET);
    if (!source || !target) {
        Value *line = add_line(lister->listing, pairing, source ? "missing" : "extra", NULL);
        line[LISTED_KEY] = key;
        line[LISTED_ROWS] = VALUE_NUMBER(difference->copies);
        return true;
    }
    for (guint i = pairing->n_key; i < pairing->pairs->len; i++)
        if (!canonical_equal(COLUMN_PAIR(pairing, i), lister->cells[SIDE_SOURCE][i],
                             lister->cells[SIDE_TARGET][i]))
            list_change(lister, i, key);
    return true;
}

static int compare_lines(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
    return strverscmp(((const Value *)a)[LISTED_KEY].text, ((const Value *)b)[LISTED_KEY].text);
}

bool listing_add(const Listing *listing, const Pairing *pairing, Inquiry *inquiry, Verdict *verdict,
                 int64_t *unlisted, GError **error)
{
    g_autofree Spelled *cells = g_new(Spelled, (size_t)N_SIDES * pairing->pairs->len);
    Lister lister = {listing, pairing, verdict, .cells = {cells, cells + pairing->pairs->len}};
    size_t first = listing ? listing->table->n_rows : 0;
    if (!inquiry_walk(inquiry, list_fault, &lister, error))
        return false;
    *unlisted = lister.unlisted;
    if (listing && lister.listed)
        g_qsort_with_data(table_row(listing->table, first), (int)(listing->table->n_rows - first),
                          N_LISTED * sizeof(Value), compare_lines, NULL);
    return true;
}
