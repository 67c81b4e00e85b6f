/* The ways in which an alert leaves. No error repeats the webhook's URL, or what either of them answered. */
#pragma once

#include "model/model.h"

#include <jansson.h>
#include <stdatomic.h>

typedef enum {
    CHANNEL_WEBHOOK = 1,
    CHANNEL_COMMAND = 2,
} Channel;

/* The set of those that the model has. */
unsigned channels_of(const Model *model);

/* Sends one message of `alerts`, each {"cube", "kind", "first", "last", "message"}. It gives up early once
 * `abandon`, which may be NULL, is set. */
bool channel_send(const Model *model, Channel channel, json_t *alerts, const atomic_bool *abandon,
                  GError **error);
