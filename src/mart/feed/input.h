/* The files that a feed's or a lookup's pattern matches, or that rows from its database are fetched to. */
#pragma once

#include "base/date.h"
#include "base/error.h"
#include "model/notation.h"

typedef struct {
    char *name; /* as the user would write it, from the model's folder */
    char *path;
    char *stamp;      /* changes whenever the file does */
    Date named;       /* what {date} matched, or NO_DATE */
    GError *problem;  /* why it cannot be read, or NULL */
    bool is_fetched;  /* `name` then says from where, and `path` and `stamp` are set by whoever fetches it */
    bool is_snapshot; /* a replica's, of the date `named` whatever its columns say. `name` says whose */
    const Notation *notation; /* of a file; else NULL */
} Input;

/* False where no user has seen a file, so that messages speak of none. */
static inline bool input_is_file(const Input *input)
{
    return !input->is_fetched && !input->is_snapshot;
}

/* One file, by its path from `folder`. The notation must outlive it. */
Input *input_of_file(const char *folder, const char *name, const Notation *notation);
/* Takes over the name. */
Input *input_to_fetch(char *name, Date named);
/* Takes over the name and the path. */
Input *input_of_snapshot(char *name, char *path, Date date);
void input_free(Input *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Input, input_free)

/* An array of Input, by name. The notation must outlive it. */
GPtrArray *inputs_find(const char *folder, const char *pattern, const Notation *notation);

/* Fails if the file has a problem, is open for writing, or has changed since it was found. */
bool input_check_steady(const Input *input, GError **error);
bool input_checksum(const Input *input, uint64_t *checksum, GError **error);
/* The size in bytes that a stamp records. */
int64_t input_stamp_size(const char *stamp);
bool input_is_parquet(const Input *input);

/* What {date} could match in a path, the last such text if there are several; or NULL. For the caller to
 * free. */
char *input_date_in_name(const char *name);
/* The same for {month}, which stands for the month's last day. */
char *input_month_in_name(const char *name);
bool input_is_month(const char *text);
/* Whether it has {date} or {month}. */
bool input_pattern_is_dated(const char *pattern);
/* The date that such a text is, whatever its separators; NO_DATE unless it is one clear date. */
Date input_read_name_date(const char *text, const char *date_format);
/* The date that the file's name shows, also outside {date}, or NO_DATE. */
Date input_likely_date(const Input *input);

/* "line", or "row" for Parquet and workbooks. */
const char *input_line_word(const char *name);
/* Such as "NAME, line 7". Line 0 is not known. */
void input_append_place(GString *out, const char *name, int64_t line);
