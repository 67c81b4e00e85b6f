/* The library cannot wait for a packet for a limited time and then go on, so a thread waits in its place. It
 * reads only a little ahead, and the server is told to wait for a day. */
#include "replica/capture/binlog/dump.h"

#include <mysqld_error.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    READ_AHEAD = 1 << 20,
    SILENT_SECONDS = 60,
    END_OF_LOG = 0xfe,
    /* Far above the ids that people give to servers. A server drops a replica when another has its id. */
    LEAST_SERVER_ID = 1 << 28,
};

/* Without these, a server holds back checksums, MariaDB's transaction ids, and a heartbeat each second. */
static const char SESSION[] =
    "SET net_write_timeout = 86400, @mariadb_slave_capability = 4, "
    "@master_binlog_checksum = @@global.binlog_checksum, @source_binlog_checksum = @@global.binlog_checksum, "
    "@master_heartbeat_period = 1000000000, @source_heartbeat_period = 1000000000";

struct Dump {
    MysqlDb my;
    GThread *thread;
    int socket; /* a copy, since the thread closes the library's own when a read fails */
    GMutex mutex;
    GCond changed;
    GString *arrived; /* events, each after four bytes of length */
    GError *failure;
    bool is_closing;
    /* The caller's own. */
    GString *taken;
    Bytes unread;
};

static bool fail(const Db *db, GError **error)
{
    MYSQL *handle = mysql_db_handle(db);
    switch (mysql_errno(handle)) {
    case ER_MASTER_FATAL_ERROR_READING_BINLOG:
        return db_fail(db, error, DAYBOOK_ERROR_STALE, "the server cannot send its binlog: %s",
                       mysql_error(handle));
    case ER_SPECIFIC_ACCESS_DENIED_ERROR:
    case ER_ACCESS_DENIED_ERROR:
        return db_fail(db, error, DAYBOOK_ERROR_DENIED, "%s", mysql_error(handle));
    default:
        return db_fail(db, error, DAYBOOK_ERROR_UNREACHABLE, "the binlog broke off: %s", mysql_error(handle));
    }
}

static bool read_packet(const Db *db, Bytes *event, GError **error)
{
    MYSQL *handle = mysql_db_handle(db);
    unsigned long length = mysql_net_read_packet(handle);
    if (length == packet_error)
        return fail(db, error);
    *event = bytes_of(handle->net.read_pos, length);
    return (bytes_byte(event) != END_OF_LOG && event->left) ||
           db_fail(db, error, DAYBOOK_ERROR_UNREACHABLE, "the server stopped sending its binlog");
}

static bool hand_over(Dump *dump, Bytes event)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&dump->mutex);
    while (dump->arrived->len >= READ_AHEAD && !dump->is_closing)
        g_cond_wait(&dump->changed, &dump->mutex);
    if (dump->arrived->len == 0)
        g_cond_signal(&dump->changed);
    guint32 length = GUINT32_TO_LE((guint32)event.left);
    bytes_append(dump->arrived, bytes_of(&length, sizeof length));
    bytes_append(dump->arrived, event);
    return !dump->is_closing;
}

static void *receive(void *data)
{
    Dump *dump = data;
    GError *failure = NULL;
    Bytes event = {0};
    while (read_packet(&dump->my.db, &event, &failure) && hand_over(dump, event))
        continue;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&dump->mutex);
    dump->failure = failure;
    g_cond_signal(&dump->changed);
    return NULL;
}

static bool request(const Db *db, const char *file, uint32_t offset, GError **error)
{
    struct __attribute__((packed)) {
        guint32 offset;
        guint16 flags;
        guint32 server_id;
    } head = {GUINT32_TO_LE(offset), 0, GUINT32_TO_LE(g_random_int_range(LEAST_SERVER_ID, G_MAXINT32))};
    g_autoptr(GString) command = g_string_new_len((const char *)&head, sizeof head);
    g_string_append(command, file);
    MYSQL *handle = mysql_db_handle(db);
    return mysql_db_run(db, SESSION, error) &&
           (!handle->methods->db_command(handle, COM_BINLOG_DUMP, command->str, command->len, true, NULL) ||
            fail(db, error));
}

bool dump_try(const Database *database, GError **error)
{
    MysqlDb my = {.db.database = database};
    g_autoptr(MYSQL) handle = my.handle = mysql_db_dial_stream(&my.db, SILENT_SECONDS, error);
    Bytes event = {0};
    return handle && request(&my.db, "", BINLOG_FIRST_OFFSET, error) && read_packet(&my.db, &event, error);
}

Dump *dump_open(const Database *database, const char *file, uint32_t offset, GError **error)
{
    g_autoptr(Dump) dump = g_new0(Dump, 1);
    g_mutex_init(&dump->mutex);
    g_cond_init(&dump->changed);
    dump->arrived = g_string_new(NULL);
    dump->taken = g_string_new(NULL);
    dump->my.db.database = database;
    dump->my.handle = mysql_db_dial_stream(&dump->my.db, SILENT_SECONDS, error);
    if (!dump->my.handle || !request(&dump->my.db, file, offset, error))
        return NULL;
    dump->socket = dup(mysql_get_socket(dump->my.handle));
    if (dump->socket < 0) {
        error_from_errno(error, "read the binlog of", database->name);
        return NULL;
    }
    dump->thread = g_thread_new("binlog", receive, dump);
    return g_steal_pointer(&dump);
}

static void end_thread(Dump *dump)
{
    g_mutex_lock(&dump->mutex);
    dump->is_closing = true;
    g_cond_signal(&dump->changed);
    g_mutex_unlock(&dump->mutex);
    shutdown(dump->socket, SHUT_RDWR);
    g_thread_join(dump->thread);
    close(dump->socket);
}

void dump_close(Dump *dump)
{
    if (dump->thread)
        end_thread(dump);
    mysql_close(dump->my.handle);
    g_clear_error(&dump->failure);
    g_string_free(dump->arrived, true);
    g_string_free(dump->taken, true);
    g_cond_clear(&dump->changed);
    g_mutex_clear(&dump->mutex);
    g_free(dump);
}

static bool take_arrived(Dump *dump, int64_t deadline, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&dump->mutex);
    while (!dump->arrived->len && !dump->failure && g_cond_wait_until(&dump->changed, &dump->mutex, deadline))
        continue;
    if (!dump->arrived->len && dump->failure) {
        g_propagate_error(error, g_error_copy(dump->failure));
        return false;
    }
    GString *used = g_string_truncate(dump->taken, 0);
    dump->taken = dump->arrived;
    dump->arrived = used;
    dump->unread = bytes_of(dump->taken->str, dump->taken->len);
    g_cond_signal(&dump->changed);
    return true;
}

bool dump_next(Dump *dump, int64_t deadline, Bytes *event, GError **error)
{
    if (!dump->unread.left && !take_arrived(dump, deadline, error))
        return false;
    *event = dump->unread.left ? bytes_take(&dump->unread, bytes_little(&dump->unread, 4)) : (Bytes){0};
    return true;
}
