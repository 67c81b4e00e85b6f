# Defines the target `duckdb`: the copy pinned in package-lock.json, or else the system's.
# -DDUCKDB_LIBRARY and -DDUCKDB_HEADER name another.
file(GLOB PINNED_DUCKDB ${PROJECT_SOURCE_DIR}/node_modules/@duckdb/node-bindings-*)
list(FILTER PINNED_DUCKDB EXCLUDE REGEX "musl")
find_library(DUCKDB_LIBRARY duckdb HINTS ${PINNED_DUCKDB} REQUIRED)
find_file(DUCKDB_HEADER duckdb.h HINTS ${PROJECT_SOURCE_DIR}/node_modules/duckdb/src/duckdb/src/include REQUIRED)

# The header is copied so that nothing else in its folder lands on the include path.
configure_file(${DUCKDB_HEADER} ${PROJECT_BINARY_DIR}/duckdb/duckdb.h COPYONLY)
add_library(duckdb SHARED IMPORTED)
set_target_properties(duckdb PROPERTIES
  IMPORTED_LOCATION ${DUCKDB_LIBRARY}
  INTERFACE_INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/duckdb)
