# Builds with the pexe SDK, and finds libraries only there and in the prefix of pexe-env:
#   cmake --toolchain PATH/lib/pexe/toolchain.cmake ...

# Not cmake_minimum_required, which would set the project's policies.
if(CMAKE_VERSION VERSION_LESS 4.4)
    message(FATAL_ERROR "pexe's toolchain file needs CMake 4.4, not ${CMAKE_VERSION}")
endif()

get_filename_component(_pexe_bin "${CMAKE_CURRENT_LIST_DIR}/../../bin" ABSOLUTE)

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR le32)
# Linked files run on the build machine, so try_run, tests and code generators all work.
set(CMAKE_CROSSCOMPILING FALSE)

set(CMAKE_C_COMPILER "${_pexe_bin}/pexe-cc")
set(CMAKE_CXX_COMPILER "${_pexe_bin}/pexe-c++")
set(CMAKE_AR "${_pexe_bin}/pexe-ar" CACHE FILEPATH "Archiver")
set(CMAKE_RANLIB "${_pexe_bin}/pexe-ranlib" CACHE FILEPATH "Archive indexer")
set(CMAKE_NM "${_pexe_bin}/pexe-nm" CACHE FILEPATH "Symbol lister")
set(CMAKE_LINKER "${_pexe_bin}/pexe-ld" CACHE FILEPATH "Linker")

if(NOT PEXE_PREFIX)
    execute_process(COMMAND "${_pexe_bin}/pexe-env" --print-prefix
        OUTPUT_VARIABLE _pexe_prefix OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
    set(PEXE_PREFIX "${_pexe_prefix}" CACHE PATH "Where libraries built with the pexe SDK are")
endif()
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES PEXE_PREFIX)
set(CMAKE_INSTALL_PREFIX "${PEXE_PREFIX}" CACHE PATH "Where to install")

set(_pexe_prefixes "${PEXE_PREFIX}" "${CMAKE_INSTALL_PREFIX}" ${CMAKE_PREFIX_PATH})
list(FILTER _pexe_prefixes EXCLUDE REGEX "^/*(usr/*(local/*)?)?$")
list(APPEND CMAKE_FIND_ROOT_PATH ${_pexe_prefixes} "${CMAKE_CURRENT_LIST_DIR}/sysroot")
list(REMOVE_DUPLICATES CMAKE_FIND_ROOT_PATH)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)

# FindPkgConfig adds CMAKE_PREFIX_PATH by itself.
set(ENV{PKG_CONFIG_LIBDIR} "${PEXE_PREFIX}/lib/pkgconfig:${PEXE_PREFIX}/share/pkgconfig")
unset(ENV{PKG_CONFIG_PATH})

# CMake would leave these directories off its command lines, but the build may run without pexe-env.
unset(ENV{C_INCLUDE_PATH})
unset(ENV{CPLUS_INCLUDE_PATH})
unset(ENV{LIBRARY_PATH})
