/* A synthetic bank: a model and the files that feed it, in a folder of its own. */
#pragma once

#include "base/date.h"
#include "base/error.h"
#include "model/model.h"

enum {
    DEMO_DEFAULT_CONTRACTS = 20000,
    DEMO_FEWEST_CONTRACTS = 100,
    DEMO_MOST_CONTRACTS = 10000000,
};

typedef struct {
    int64_t contracts; /* about how many a day; 0 for what the folder already has, or else the default */
    Date through;      /* the last date to write */
    void (*on_progress)(size_t done, size_t total); /* counts dates; not called until one needs writing */
} DemoOptions;

/* Writes whichever of the bank's files are missing from `folder`, an absolute path. The first run writes
 * three months of days and, before them, two years of month ends; later runs add the days since. Fails with
 * DAYBOOK_ERROR_USAGE if the folder holds anything else, or a bank of another size. */
bool demo_write(const char *folder, const DemoOptions *options, GError **error);

/* Saves the bank's views for everyone, unless a view was ever saved in its home. */
bool demo_save_views(const Model *model, GError **error);
