/* Turns the messages of pgoutput's protocol 1 into events. */
#pragma once

#include "replica/capture/capture.h"

/* What is left of a message. Reading past its end gives zeros, and marks it. */
typedef struct {
    char *at, *end;
    bool is_short;
} Wire;

/* NULL if there are fewer. */
static inline char *wire_bytes(Wire *wire, size_t count)
{
    if ((size_t)(wire->end - wire->at) < count) {
        wire->is_short = true;
        return NULL;
    }
    wire->at += count;
    return wire->at - count;
}

/* The highest byte comes first. */
static inline uint64_t wire_number(Wire *wire, size_t size)
{
    uint64_t number = 0;
    const char *bytes = wire_bytes(wire, size);
    if (bytes)
        memcpy((char *)&number + sizeof number - size, bytes, size);
    return GUINT64_FROM_BE(number);
}

typedef struct PgoutputDecoder PgoutputDecoder;

/* `money_scale` is the number of decimals that the session's locale gives money. */
PgoutputDecoder *pgoutput_decoder_new(const CaptureSpec *spec, int money_scale);
void pgoutput_decoder_free(PgoutputDecoder *decoder);

/* Gives EVENT_NONE for a message that concerns nobody. The cells point into the message, which it may
 * overwrite. False if it is malformed. */
bool pgoutput_decode(PgoutputDecoder *decoder, Wire message, Event *event);
/* One message can truncate several tables. Gives the next of the last message's, if there is one. */
bool pgoutput_decode_more(PgoutputDecoder *decoder, Event *event);
