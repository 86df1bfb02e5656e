# Builds the library with Cargo, for add_subdirectory or for installing. Either way a host links Luwu::Luwu, which is
# static, or Luwu::Shared.
cmake_minimum_required(VERSION 3.20)

file(STRINGS "${CMAKE_CURRENT_SOURCE_DIR}/../Cargo.toml" version REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9.]+" version "${version}")
project(Luwu VERSION ${version} LANGUAGES C)

option(LUWU_LONGJMP "Carry errors across host frames with longjmp instead of C++ exceptions" OFF)
option(LUWU_JIT "Include the compiler to machine code, for luau_codegen_create" ON)
set(LUWU_PREBUILT "" CACHE PATH "A folder where Cargo has already built the libraries")

set(static "${CMAKE_STATIC_LIBRARY_PREFIX}luwu_capi${CMAKE_STATIC_LIBRARY_SUFFIX}")
set(shared "${CMAKE_SHARED_LIBRARY_PREFIX}luwu_capi${CMAKE_SHARED_LIBRARY_SUFFIX}")

if(LUWU_PREBUILT)
    set(libraries "${LUWU_PREBUILT}")
    add_custom_target(luwu_cargo)
else()
    find_program(CARGO cargo REQUIRED)
    set(libraries "${CMAKE_CURRENT_BINARY_DIR}/cargo/release")
    # Always a release build: a debug build of the host still wants scripts to be fast.
    add_custom_target(luwu_cargo ALL
        COMMAND "${CARGO}" build --release --locked --package luwu-capi --target-dir "${CMAKE_CURRENT_BINARY_DIR}/cargo"
            --no-default-features "--features=$<$<BOOL:${LUWU_JIT}>:jit>,$<$<BOOL:${LUWU_LONGJMP}>:longjmp>"
        WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
        BYPRODUCTS "${libraries}/${static}" "${libraries}/${shared}"
        USES_TERMINAL VERBATIM)
endif()

include(cmake/LuwuTargets.cmake)
luwu_add_targets("${libraries}" "${CMAKE_CURRENT_SOURCE_DIR}/include" ${LUWU_LONGJMP})
add_dependencies(Luwu::Luwu luwu_cargo)
add_dependencies(Luwu::Shared luwu_cargo)

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package "${CMAKE_INSTALL_LIBDIR}/cmake/Luwu")
# The names of the headers are those of every Lua, so they get a folder of their own.
set(headers "${CMAKE_INSTALL_INCLUDEDIR}/luwu")
configure_package_config_file(cmake/LuwuConfig.cmake.in LuwuConfig.cmake
    INSTALL_DESTINATION "${package}" PATH_VARS CMAKE_INSTALL_LIBDIR headers)
write_basic_package_version_file(LuwuConfigVersion.cmake COMPATIBILITY SameMinorVersion)

luwu_requirements(${LUWU_LONGJMP} options system)
list(TRANSFORM system PREPEND "-l")
list(JOIN system " " system)
file(RELATIVE_PATH headers_from_libraries "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}/luwu")
configure_file(cmake/luwu.pc.in luwu.pc @ONLY)

install(FILES "${libraries}/${static}" "${libraries}/${shared}" DESTINATION "${CMAKE_INSTALL_LIBDIR}")
install(DIRECTORY include/ DESTINATION "${headers}")
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/luwu.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
install(FILES cmake/LuwuTargets.cmake "${CMAKE_CURRENT_BINARY_DIR}/LuwuConfig.cmake"
    "${CMAKE_CURRENT_BINARY_DIR}/LuwuConfigVersion.cmake" DESTINATION "${package}")
