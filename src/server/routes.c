#include "server/routes.h"

const Route routes[] = {
    {0},
};
