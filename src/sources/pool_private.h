/* What pool.c, which keeps the connections, shares with pool_run.c, which gives them work. */
#pragma once

#include "sources/driver.h"
#include "sources/pool.h"

typedef struct {
    Db *db;      /* NULL once it is lost */
    char *token; /* by which another connection can join its state, or NULL */
} Seat;

struct Pool {
    const Database *database;
    GMutex mutex; /* of the seats, while tasks run */
    Seat *seats;
    size_t size;
    char **preamble; /* of pool_join, or NULL */
    bool is_pinned;  /* to its first state, whatever Database.no_snapshot says */
    char *note;
    size_t retries;
};

/* Closes a seat's lost connection, and opens another on the same state. False if that cannot be done. */
bool pool_reconnect(Pool *pool, Seat *seat);
/* Stops what each connection is running. */
void pool_cancel(Pool *pool);
