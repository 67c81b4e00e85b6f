/* Writes what happened to the keys of a book of loans between one date and the one before. */
#pragma once

#include "cube/store/store.h"

/* `cube` holds that date's segment last, after the earlier one's if there is any. Returns the file's name,
 * for the caller to free. */
char *events_write(const Cube *cube, const char *folder, GError **error);
