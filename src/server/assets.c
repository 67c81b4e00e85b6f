#include "server/assets.h"

#include <string.h>

const Asset *asset_find(const char *path)
{
    path = strcmp(path, "/") == 0 ? "/index.html" : path;
    for (const Asset *asset = web_assets; asset->path; asset++)
        if (strcmp(asset->path, path) == 0)
            return asset;
    return NULL;
}
