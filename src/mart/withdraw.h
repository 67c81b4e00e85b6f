/* Takes loaded dates out of a cube, as one batch that can be undone. */
#pragma once

#include "base/stop.h"
#include "model/model.h"

typedef struct {
    Date from, to;
    const char *actor; /* as the log names whoever asked */
    bool accept;       /* lets it change closed dates */
    bool is_dry_run;
    Stop *stop;
} WithdrawOptions;

/* Takes the cube's writer lock. Returns a line that says what it did, or would do, for the caller to free. */
char *withdraw_dates(const Model *model, const CubeModel *cube, const WithdrawOptions *options,
                     GError **error);
