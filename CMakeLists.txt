cmake_minimum_required(VERSION 3.21)
file(STRINGS include/sinew/base.h version_line REGEX "define SN_VERSION ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(sinew VERSION ${version} DESCRIPTION "Embeddable skeletal animation" LANGUAGES C)

option(SINEW_TOOLS "Build the importers, the encoder and the command line" ${PROJECT_IS_TOP_LEVEL})
option(SINEW_TESTS "Build the tests, examples and benchmark" ${PROJECT_IS_TOP_LEVEL})
option(SINEW_WERROR "Treat warnings as errors" OFF)
set(SINEW_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL)
    set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
    if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
        set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
    endif()
endif()

include(cmake/targets.cmake)
include(cmake/runtime.cmake)
