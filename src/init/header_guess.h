/* Finds a text file's delimiter and header where no names are expected yet. */
#pragma once

#include "mart/feed/csv_header.h"

/* A name may be empty, or come twice. If the first row is data, the line is the one before it, and the
 * notation gains made-up names. */
CsvHeader *header_guess(const Input *input, Notation *notation, GError **error);
