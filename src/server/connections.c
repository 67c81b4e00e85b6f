#include "server/connections.h"

#include <sys/socket.h>

struct Connections {
    GMutex lock;             /* guards everything here, and in each connection */
    GQueue strangers, users; /* of those that are awaited, the longest first */
    size_t count, most;      /* of those that have not been shut down */
};

struct Connection {
    Connections *all;
    int socket;
    int64_t deadline;
    GQueue *line; /* NULL unless it is awaited */
    GList place;
    bool is_shut;
};

Connections *connections_new(size_t most)
{
    Connections *all = g_new0(Connections, 1);
    g_mutex_init(&all->lock);
    all->most = most;
    return all;
}

void connections_free(Connections *all)
{
    g_mutex_clear(&all->lock);
    g_free(all);
}

static void leave_line(Connection *connection)
{
    if (connection->line)
        g_queue_unlink(g_steal_pointer(&connection->line), &connection->place);
}

/* Its own thread then sees the end, and closes it. */
static void shut(Connection *connection)
{
    leave_line(connection);
    shutdown(connection->socket, SHUT_RDWR);
    connection->is_shut = true;
    connection->all->count--;
}

Connection *connections_add(Connections *all, int socket)
{
    Connection *connection = g_new(Connection, 1);
    *connection = (Connection){.all = all, .socket = socket, .place.data = connection};
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&all->lock);
    /* Strangers keep a share, or a server full of idle users would drop each newcomer for the next. */
    GQueue *line =
        all->strangers.length > all->most / 8 || !all->users.length ? &all->strangers : &all->users;
    if (++all->count > all->most)
        shut(line->length ? g_queue_peek_head(line) : connection);
    return connection;
}

void connection_remove(Connection *connection)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&connection->all->lock);
    leave_line(connection);
    connection->all->count -= !connection->is_shut;
    g_free(connection);
}

void connection_await(Connection *connection, int64_t deadline, bool is_stranger)
{
    Connections *all = connection->all;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&all->lock);
    if (connection->is_shut)
        return;
    leave_line(connection);
    connection->deadline = deadline;
    connection->line = is_stranger ? &all->strangers : &all->users;
    g_queue_push_tail_link(connection->line, &connection->place);
}

void connection_hold(Connection *connection)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&connection->all->lock);
    leave_line(connection);
}

static void sweep_line(const GQueue *line, int64_t now)
{
    for (GList *place = line->head; place;) {
        Connection *connection = place->data;
        place = place->next;
        if (connection->deadline < now)
            shut(connection);
    }
}

void connections_sweep(Connections *all, int64_t now)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&all->lock);
    sweep_line(&all->strangers, now);
    sweep_line(&all->users, now);
}

size_t connections_count(Connections *all)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&all->lock);
    return all->count;
}
