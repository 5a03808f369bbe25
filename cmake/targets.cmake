# What every target of the project shares.

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

if(NOT MSVC)
    add_compile_options(-Wall -Wextra -Wshadow -Wvla -fno-math-errno -fno-semantic-interposition
        "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>" $<$<BOOL:${SINEW_WERROR}>:-Werror>)
endif()
if(SINEW_SANITIZE)
    add_compile_options(-fsanitize=${SINEW_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${SINEW_SANITIZE})
    add_compile_definitions(SN_INSTRUMENTED)
endif()

# Adds the C files in and below folders of src/. Each *.wide.c is compiled once per instruction set.
function(sinew_add_folders target)
    list(TRANSFORM ARGN REPLACE "(.+)" "${PROJECT_SOURCE_DIR}/src/\\1/*.c" OUTPUT_VARIABLE patterns)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
    target_sources(${target} PRIVATE ${sources})
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)

    list(FILTER sources INCLUDE REGEX "\\.wide\\.c$")
    if(NOT sources)
        return()
    endif()
    set(paths 128)
    if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$" AND CMAKE_SIZEOF_VOID_P EQUAL 8)
        list(APPEND paths AVX2)
    endif()
    foreach(path IN LISTS paths)
        set(objects ${target}-wide-${path})
        add_library(${objects} OBJECT ${sources})
        target_compile_definitions(${objects} PRIVATE SN_WIDE_${path})
        target_include_directories(${objects} PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
        if(path STREQUAL AVX2)
            target_compile_options(${objects} PRIVATE
                "$<IF:$<BOOL:${MSVC}>,/arch:AVX2,-mavx2;-mfma;-mf16c;-mbmi;-mbmi2;-mpopcnt>")
        endif()
        target_sources(${target} PRIVATE $<TARGET_OBJECTS:${objects}>)
    endforeach()
endfunction()
