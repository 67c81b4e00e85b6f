/* The columns of a file in the mart: a cube's stored columns, and the keys of its lookups. */
#pragma once

#include "mart/catalog.h"
#include "model/model.h"

/* One more column of each file: the line, or the row, of the input that the row came from. */
#define LINE_COLUMN "daybook_line"

typedef struct {
    char *name;
    Type type;       /* a decimal has at most DECIMAL_DIGITS digits */
    char *origin;    /* NULL if feeds supply it; else spells which lookup column does, and by which keys */
    char *stored_as; /* its name in the file, which is an earlier one if it was renamed since */
} Slot;

/* Shared by counting references. It does not change once it is shared. */
typedef struct {
    Slot *slots;
    size_t n_slots;
} Schema;

Schema *schema_new(void);
Schema *schema_ref(Schema *schema);
void schema_unref(Schema *schema);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Schema, schema_unref)

void schema_add(Schema *schema, const char *name, Type type, const char *origin);
/* The same for a file that has the slot under another name. */
void schema_add_stored(Schema *schema, const char *name, Type type, const char *origin,
                       const char *stored_as);
/* NULL if there is none. */
const Slot *schema_find(const Schema *schema, const char *name);

/* What a new file of this cube holds. Keys of lookups that are not columns are text. */
Schema *schema_of_cube(const CubeModel *cube);

/* Whether `schema` has each of the slots of `wanted` that feeds supply, or that lookups do, just as they are
 * there. What lookups supply may have been widened since. */
bool schema_covers_feeds(const Schema *schema, const Schema *wanted);
bool schema_covers_lookups(const Schema *schema, const Schema *wanted);
/* The same, where a number may have been widened since. Digests of its rows then differ from today's. */
bool schema_serves_feeds(const Schema *schema, const Schema *wanted);

bool type_equal(Type a, Type b);

/* Gives the schema's id in the catalog, and adds it there if it is new. */
bool schema_store(const Schema *schema, Catalog *catalog, int64_t *id, GError **error);
/* Every stored schema, at the index of its id. */
GPtrArray *schemas_load(Catalog *catalog, GError **error);
/* A new array of those of the same files, whose slots have the names that the cube's columns have today. */
GPtrArray *schemas_renamed(const GPtrArray *stored, const CubeModel *cube);
