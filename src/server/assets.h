/* The web app's built files, which live in the binary. */
#pragma once

#include <stddef.h>

typedef struct {
    const char *path; /* "/index.html". The name of a file under "/assets/" changes with its content */
    const char *content_type;
    const unsigned char *data;
    size_t size;
} Asset;

/* Written by web/embed.ts during the build. The last entry has no path. */
extern const Asset web_assets[];

/* NULL if the app has no such file. "/" stands for "/index.html". */
const Asset *asset_find(const char *path);
