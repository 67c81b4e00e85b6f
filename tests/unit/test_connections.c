#include "check.h"
#include "server/connections.h"

#include <sys/socket.h>
#include <unistd.h>

enum {
    MOST = 8,
    ALL = MOST + 2
};

typedef struct {
    Connections *all;
    Connection *each[ALL];
    int sockets[ALL][2];
    size_t count;
} Room;

static void enter(Room *room, int64_t deadline, bool is_stranger)
{
    int *pair = room->sockets[room->count];
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, pair), 0);
    room->each[room->count] = connections_add(room->all, pair[0]);
    connection_await(room->each[room->count++], deadline, is_stranger);
}

/* `expected` has an x for each connection whose client has seen the end. */
static void check_and_leave(Room *room, const char *expected)
{
    char seen[ALL + 1] = {0}, byte;
    for (size_t i = 0; i < room->count; i++) {
        seen[i] = read(room->sockets[i][1], &byte, 1) == 0 ? 'x' : '.';
        connection_remove(room->each[i]);
        close(room->sockets[i][0]);
        close(room->sockets[i][1]);
    }
    assert_string_equal(seen, expected);
    assert_int_equal(connections_count(room->all), 0);
    connections_free(room->all);
}

static void only_the_awaited_end_at_their_deadline(G_GNUC_UNUSED void **state)
{
    Room room = {.all = connections_new(MOST)};
    enter(&room, 10, true);
    enter(&room, 30, false);
    enter(&room, 10, false);
    enter(&room, 10, false);
    connection_hold(room.each[3]);
    connections_sweep(room.all, 20);
    check_and_leave(&room, "x.x.");
}

static void the_oldest_strangers_make_room(G_GNUC_UNUSED void **state)
{
    Room room = {.all = connections_new(MOST)};
    for (size_t i = 0; i < ALL; i++)
        enter(&room, 10, i >= 3);
    check_and_leave(&room, "...xx.....");
}

static void idle_users_make_room_but_busy_ones_stay(G_GNUC_UNUSED void **state)
{
    Room room = {.all = connections_new(MOST)};
    for (size_t i = 0; i < ALL; i++) {
        enter(&room, 10, i >= MOST);
        connection_hold(room.each[0]);
    }
    check_and_leave(&room, ".xx.......");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_the_awaited_end_at_their_deadline),
                                       cmocka_unit_test(the_oldest_strangers_make_room),
                                       cmocka_unit_test(idle_users_make_room_but_busy_ones_stay)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
