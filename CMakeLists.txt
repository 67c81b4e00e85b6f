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
  add_compile_options(-O1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBS REQUIRED IMPORTED_TARGET
  glib-2.0>=2.74 jansson libmicrohttpd libsodium libxxhash sqlite3 yaml-0.1 zlib)
include(cmake/duckdb.cmake)

file(GLOB_RECURSE SOURCES CONFIGURE_DEPENDS src/*.c)
list(FILTER SOURCES EXCLUDE REGEX "src/cli/")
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

include(cmake/tests.cmake)
