#include "model/notation.h"

#include <stdbool.h>

void notation_clear(Notation *notation)
{
    g_free(notation->date_format);
    g_free(notation->encoding);
    g_free(notation->sheet);
    g_clear_pointer(&notation->blanks, g_array_unref);
    g_clear_pointer(&notation->header, g_ptr_array_unref);
}

static void marker_clear(void *data)
{
    BlankMarker *marker = data;
    g_free(marker->column);
    g_free(marker->text);
}

void notation_add_blank(Notation *notation, const char *column, const char *text)
{
    if (!notation->blanks) {
        notation->blanks = g_array_new(false, false, sizeof(BlankMarker));
        g_array_set_clear_func(notation->blanks, marker_clear);
    }
    g_array_append_vals(notation->blanks, &(BlankMarker){g_strdup(column), g_strdup(text)}, 1);
}
