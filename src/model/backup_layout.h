/* What makes a backup stand alone, whatever its model says. */
#pragma once

/* A model's folder that has this file is its own home. */
#define BACKUP_MARK "daybook-backup.json"
/* A home that has a cube's folder in this one has that as the cube's history store. */
#define BACKUP_HISTORY "backed-up-history"
