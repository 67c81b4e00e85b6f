/* Reads one input into a Parquet file of typed rows, in one pass unless its notation calls for a second. */
#pragma once

#include "mart/feed/source.h"

typedef struct Import Import;

/* The reading and the input must outlive the import. Only the one that was opened last can run. */
Import *import_open(Loader *loader, const Reading *reading, const Input *input, GError **error);
void import_close(Import *import);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Import, import_close)

/* Whether the input lacks columns, and none of them is among these. */
bool import_lacks_only_others(const Import *import, const Schema *schema);

/* Narrows the dates that the input may hold, where that is known without reading its rows. */
void import_narrow_dates(Import *import, Date *first, Date *last);

/* Writes every row, also those with bad cells, and leaves their dates in the loader's tally. A fault of the
 * whole file fails with DAYBOOK_ERROR_INPUT, and the tally then has the dates that were seen. */
bool import_run(Import *import, const char *path, GError **error);

/* After a run, and while its file is there, fails if a date of the tally has a bad cell. It then tells of all
 * that is wrong with the date or, for NO_DATE, with the input. */
bool import_check_date(Import *import, const DateTally *date, GError **error);

/* After a run, whether any amount had a currency sign. */
bool import_has_signs(const Import *import);
/* In place of a run, finds the signs of the first rows. */
void import_sample_signs(Import *import);
/* After either, fails if a column's sign is not that of the inputs that this loader has checked so far. */
bool import_check_signs(const Import *import, GError **error);
