/* A file's bytes at a fixed address, where no other program can change those that were fetched.
 *
 * The file is mapped under a read lease, which makes the kernel hold up whoever would write to it or cut it
 * short. A thread then puts a copy in the mapping's place, unseen by its readers, and lets the writer go on.
 * A file that gives no lease is copied from the start, as far as it is fetched. A lease needs a descriptor,
 * so when those run short a file is copied whole. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Any number of threads may use it. */
typedef struct FileMap FileMap;

/* NULL leaves the cause in errno. */
FileMap *file_map_open(const char *path);
void file_map_close(FileMap *map);

const uint8_t *file_map_data(const FileMap *map);
size_t file_map_size(const FileMap *map);

/* Must pass before these bytes of the file are read. It fails if the disk cannot give them. */
bool file_map_fetch(FileMap *map, size_t offset, size_t size);

/* Never 0. It changes when fetched bytes may have to be read from the disk again, as of the last
 * pages_review. */
unsigned file_map_generation(FileMap *map);

/* How often a writer has come for one of this process's maps, or has left one that was opened beside it. Such
 * a map no longer shows what is on the disk, and takes memory, so it is best opened anew. */
unsigned file_map_intrusions(void);
