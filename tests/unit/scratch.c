#include "scratch.h"

#include "check.h"

#include <unistd.h>

char *scratch_file(const char *bytes, size_t size)
{
    char *path = NULL;
    close(g_file_open_tmp("daybook-test-XXXXXX", &path, NULL));
    assert_true(g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    return path;
}

size_t count_entries(const char *folder)
{
    g_autoptr(GDir) names = g_dir_open(folder, 0, NULL);
    size_t count = 0;
    while (names && g_dir_read_name(names))
        count++;
    return count;
}
