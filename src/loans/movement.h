/* Where each contract stands on two dates, and why those that left did. */
#pragma once

#include "cube/join/pairing.h"
#include "loans/book.h"

typedef enum {
    STANDING_ABSENT,
    STANDING_CLOSED,  /* these two are out of the book */
    STANDING_HIDDEN,  /* the user may not see the row, and so not whether it is closed */
    STANDING_OUTSIDE, /* in the book, but it fails the report's filter */
    STANDING_INSIDE,
} Standing;

static inline bool is_out_of_book(uint8_t standing)
{
    return standing <= STANDING_CLOSED;
}

enum {
    OPENING,
    CLOSING,
};

typedef struct {
    Date date;
    Roster *rows;
    uint8_t *standings;       /* by slot. Slot 0 is absent */
    Mask *inside;             /* for each block */
    const uint32_t *partners; /* as in Pairing, for the rows inside */
    Currencies currencies;    /* of those rows */
} Snapshot;

typedef struct {
    const Book *book;
    Snapshot on[2];
    Pairing pairing;
    /* Exit reasons are numbered from 0, the blank. */
    GArray *reasons;     /* of Datum, by number */
    uint32_t *reason_of; /* by opening slot, for the exits from inside; NULL if all are blank */
    Charge charge;
} Movement;

/* It finds the exits' reasons if the book has that part, and `with_reasons` is set. */
Movement *movement_new(const Book *book, Date from, Date to, bool with_reasons, GError **error);
void movement_free(Movement *movement);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Movement, movement_free)

/* Whether the rows inside, on both dates together, differ in their currency. */
bool movement_is_mixed(const Movement *movement);

/* Sets `mask` to a tile's rows that are inside on their own date, and out of the book on the other. */
void movement_strangers(const Movement *movement, int side, const Tile *tile, Mask *mask);
/* The same for those that are inside on both. It returns false if the tile has no row inside at all. */
bool movement_stayers(const Movement *movement, int side, const Tile *tile, Mask *mask);

static inline uint32_t movement_reason(const Movement *movement, size_t opening_slot)
{
    return movement->reason_of ? movement->reason_of[opening_slot] : 0;
}

static inline Value movement_reason_value(const Movement *movement, size_t number)
{
    return number ? book_value(movement->book, movement->book->parts[LOAN_EXIT_REASON],
                               g_array_index(movement->reasons, Datum, number))
                  : VALUE_NONE;
}

/* The reasons' numbers in the order of their values, for the caller to unref. */
GArray *movement_reason_order(const Movement *movement);

/* A report's column for them. */
TableColumn movement_reason_column(const Book *book);
