/* Values as cells of a workbook's current row. */
#pragma once

#include "export/workbook.h"

/* Words that stand where a member would. They are set in italics, and a member that is spelled like one of
 * them shows in quotation marks. */
#define WORD_TOTAL "Total"
#define WORD_OTHERS "Others"

/* For the heading of a column of this type. */
static inline Tone heading_tone(Type type)
{
    TypeKind kind = type.kind;
    bool is_text = kind == TYPE_TEXT || kind == TYPE_BAND || kind == TYPE_BOOLEAN || kind == TYPE_QUARTER;
    return is_text ? TONE_HEADING : TONE_FIGURE_HEADING;
}

Pattern *pattern_of_field(Workbook *workbook, Type type);
/* `format` is a measure's. A change shows its sign. */
Pattern *pattern_of_figure(Workbook *workbook, Type type, const char *format, bool is_change);
/* For a day that stands for its month. */
Pattern *pattern_of_month_end(Workbook *workbook);

/* A blank leaves the cell empty. */
void cell_value(Workbook *workbook, size_t column, Type type, const Value *value, Pattern *pattern,
                Look look);
/* The same, but a blank says so. */
void cell_member(Workbook *workbook, size_t column, Type type, const Value *value, Pattern *pattern,
                 Look look);
/* A table's value in the column of that name, in that column's format. */
void cell_figure(Workbook *workbook, size_t column, const Table *table, size_t row, const char *name,
                 Look look);
/* Any text, as it is. */
void cell_text(Workbook *workbook, size_t column, const char *text, Look look);
void cell_word(Workbook *workbook, size_t column, const char *word, Look look);
void cell_empty(Workbook *workbook, size_t column, Look look);
/* To be called before the first of them is written. */
void cells_merge(Workbook *workbook, size_t first, size_t last, Look look);
