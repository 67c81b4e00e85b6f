/* Preloaded into a program, it asks the test before each call that changes a file. See faults.ts.
 *
 * A question is one connection to the Unix socket that FAULT_SOCKET names, so nothing is shared between
 * threads or with child processes. It sends "CALL PATH\n", and the reply is one Verdict.
 *
 * The C library's own streams write without passing here. They are met at fflush. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved. */

typedef enum {
    VERDICT_GO = 'g',
    VERDICT_KILL = 'k',
    VERDICT_FULL = 'f',
    VERDICT_IO = 'i',
    VERDICT_DAMAGE = 'd',
} Verdict;

static Verdict send_question(const char *question, size_t length)
{
    const char *path = getenv("FAULT_SOCKET");
    if (!path)
        return VERDICT_GO;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    (void)snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    int line = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    char verdict = 0;
    /* Going on without an answer would let a test pass that tried nothing. */
    if (TEMP_FAILURE_RETRY(connect(line, (struct sockaddr *)&address, sizeof address)) != 0 ||
        TEMP_FAILURE_RETRY(send(line, question, length, MSG_NOSIGNAL)) != (ssize_t)length ||
        TEMP_FAILURE_RETRY(recv(line, &verdict, 1, 0)) != 1)
        abort();
    close(line);
    return (Verdict)verdict;
}

/* Empty for what has no path, such as a pipe. */
static void find_path(int fd, char path[PATH_MAX])
{
    char name[32] = "/proc/self/cwd";
    if (fd != AT_FDCWD)
        (void)snprintf(name, sizeof name, "/proc/self/fd/%d", fd);
    ssize_t length = readlink(name, path, PATH_MAX - 1);
    path[length > 0 && path[0] == '/' ? length : 0] = '\0';
}

/* About `name` in the folder `fd` or, with an empty name, about `fd` itself. */
static Verdict ask(const char *call, int fd, const char *name)
{
    int earlier_errno = errno;
    char start[PATH_MAX] = "", question[2 * PATH_MAX + 32];
    if (name[0] != '/')
        find_path(fd, start);
    int length = snprintf(question, sizeof question, "%s %s%s%.*s\n", call, start, *start && *name ? "/" : "",
                          PATH_MAX, name);
    Verdict verdict = *start || *name ? send_question(question, (size_t)length) : VERDICT_GO;
    errno = earlier_errno;
    return verdict;
}

/* Whether the call goes ahead. If not, errno says why. */
static bool obey(Verdict verdict)
{
    if (verdict == VERDICT_KILL)
        (void)raise(SIGKILL);
    if (verdict != VERDICT_FULL && verdict != VERDICT_IO)
        return true;
    errno = verdict == VERDICT_FULL ? ENOSPC : EIO;
    return false;
}

static bool may(const char *call, int fd, const char *name)
{
    return obey(ask(call, fd, name));
}

/* A negative offset stands for the file's own position. */
static ssize_t write_plainly(int fd, const void *bytes, size_t size, off_t offset)
{
    return offset < 0 ? syscall(SYS_write, fd, bytes, size) : syscall(SYS_pwrite64, fd, bytes, size, offset);
}

static ssize_t write_damaged(int fd, const void *bytes, size_t size, off_t offset)
{
    char *damaged = memcpy(malloc(size), bytes, size);
    damaged[size / 2] ^= 1;
    ssize_t written = write_plainly(fd, damaged, size, offset);
    free(damaged);
    return written;
}

/* A process that is killed here has written half. */
static ssize_t write_as_told(int fd, const void *bytes, size_t size, off_t offset)
{
    Verdict verdict = ask("write", fd, "");
    if (verdict == VERDICT_DAMAGE && size > 0)
        return write_damaged(fd, bytes, size, offset);
    if (verdict == VERDICT_KILL)
        write_plainly(fd, bytes, size / 2, offset);
    return obey(verdict) ? write_plainly(fd, bytes, size, offset) : -1;
}

ssize_t write(int fd, const void *bytes, size_t size)
{
    return write_as_told(fd, bytes, size, -1);
}

ssize_t pwrite(int fd, const void *bytes, size_t size, off_t offset)
{
    return write_as_told(fd, bytes, size, offset);
}

ssize_t pwrite64(int fd, const void *bytes, size_t size, off64_t offset)
{
    return write_as_told(fd, bytes, size, offset);
}

/* It may send less than it is asked to, so it is one write. */
ssize_t sendfile(int to, int from, off_t *offset, size_t size)
{
    char piece[1 << 16];
    off_t start = offset ? *offset : lseek(from, 0, SEEK_CUR);
    ssize_t length = pread(from, piece, size < sizeof piece ? size : sizeof piece, start);
    ssize_t sent = length > 0 ? write(to, piece, (size_t)length) : length;
    if (sent > 0 && offset)
        *offset += sent;
    else if (sent > 0)
        lseek(from, sent, SEEK_CUR);
    return sent;
}

int fflush(FILE *stream)
{
    if (stream && __fpending(stream) > 0 && !may("write", fileno(stream), "")) {
        __fpurge(stream);
        return EOF;
    }
    return ((int (*)(FILE *))dlsym(RTLD_NEXT, "fflush"))(stream);
}

int fsync(int fd)
{
    return may("sync", fd, "") ? (int)syscall(SYS_fsync, fd) : -1;
}

int fdatasync(int fd)
{
    return may("sync", fd, "") ? (int)syscall(SYS_fdatasync, fd) : -1;
}

int renameat(int folder, const char *name, int new_folder, const char *new_name)
{
    return may("rename", new_folder, new_name)
               ? (int)syscall(SYS_renameat2, folder, name, new_folder, new_name, 0)
               : -1;
}

int rename(const char *path, const char *new_path)
{
    return renameat(AT_FDCWD, path, AT_FDCWD, new_path);
}

int linkat(int folder, const char *name, int new_folder, const char *new_name, int flags)
{
    return may("link", new_folder, new_name)
               ? (int)syscall(SYS_linkat, folder, name, new_folder, new_name, flags)
               : -1;
}

int link(const char *path, const char *new_path)
{
    return linkat(AT_FDCWD, path, AT_FDCWD, new_path, 0);
}

int mkdir(const char *path, mode_t mode)
{
    bool is_there = access(path, F_OK) == 0;
    return is_there || may("mkdir", AT_FDCWD, path) ? (int)syscall(SYS_mkdirat, AT_FDCWD, path, mode) : -1;
}

int unlinkat(int folder, const char *name, int flags)
{
    bool is_there = faccessat(folder, name, F_OK, AT_SYMLINK_NOFOLLOW) == 0;
    return !is_there || may("unlink", folder, name) ? (int)syscall(SYS_unlinkat, folder, name, flags) : -1;
}

int unlink(const char *path)
{
    return unlinkat(AT_FDCWD, path, 0);
}

int rmdir(const char *path)
{
    return unlinkat(AT_FDCWD, path, AT_REMOVEDIR);
}

int remove(const char *path)
{
    struct stat entry;
    return lstat(path, &entry) == 0 && S_ISDIR(entry.st_mode) ? rmdir(path) : unlink(path);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
