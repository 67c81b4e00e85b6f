cmake_minimum_required(VERSION 3.25)
project(daybook VERSION 0.1.0 LANGUAGES C)

option(DAYBOOK_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

set(CMAKE_C_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()
set(CMAKE_C_FLAGS_RELWITHDEBINFO "-O2 -g")
add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Werror)
add_compile_definitions(_GNU_SOURCE DAYBOOK_VERSION="${PROJECT_VERSION}")
if(DAYBOOK_SANITIZE)
  add_compile_options(-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBS REQUIRED IMPORTED_TARGET
  expat libzip glib-2.0>=2.74 gnutls jansson ldap libcurl libmariadb libmicrohttpd libpq libsodium libutf8proc libxxhash libzstd odbc
  sqlite3 xlsxwriter yaml-0.1 zlib)
include(cmake/duckdb.cmake)

file(GLOB_RECURSE SOURCES CONFIGURE_DEPENDS src/*.c)
list(FILTER SOURCES EXCLUDE REGEX "src/cli/")
# The kernels are chosen at run time, so one file alone may use newer instructions.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  set_source_files_properties(src/cube/kernels/avx2.c PROPERTIES COMPILE_OPTIONS "-mavx2;-mbmi;-mbmi2;-mpopcnt")
else()
  list(FILTER SOURCES EXCLUDE REGEX "avx2")
endif()
file(GLOB_RECURSE HOT_SOURCES src/cube/*.c src/loans/*.c src/replica/*.c src/sources/*.c)
if(NOT DAYBOOK_SANITIZE)
  set(HOT_LEVEL -O3)
endif()
set_source_files_properties(${HOT_SOURCES} PROPERTIES COMPILE_FLAGS "${HOT_LEVEL} -fno-strict-aliasing")
add_library(core STATIC ${SOURCES})
target_include_directories(core PUBLIC src)
target_link_libraries(core PUBLIC PkgConfig::LIBS duckdb m)
include(cmake/embed.cmake)
include(cmake/web.cmake)

file(GLOB CLI_SOURCES CONFIGURE_DEPENDS src/cli/*.c)
if(CLI_SOURCES)
  add_executable(daybook ${CLI_SOURCES})
  target_link_libraries(daybook PRIVATE core)
endif()

add_executable(bandwidth EXCLUDE_FROM_ALL bench/bandwidth.c)
target_compile_options(bandwidth PRIVATE -O3 -march=native -funroll-loops)
target_link_libraries(bandwidth PRIVATE PkgConfig::LIBS)

add_library(interposer MODULE EXCLUDE_FROM_ALL tests/support/faults/interposer.c)

include(cmake/tests.cmake)
include(cmake/fuzz.cmake)
