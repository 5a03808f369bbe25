# What every target of the project shares.

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
if(NOT CMAKE_SYSTEM_NAME MATCHES "^(WASI|Emscripten)$")
    set(CMAKE_POSITION_INDEPENDENT_CODE ON)
endif()

if(NOT MSVC)
    add_compile_options(-Wall -Wextra -Wshadow -Wvla -fno-math-errno $<$<PLATFORM_ID:Linux>:-fno-semantic-interposition>
        "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>" $<$<BOOL:${SINEW_WERROR}>:-Werror>)
endif()
if(SINEW_SANITIZE)
    add_compile_options(-fsanitize=${SINEW_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${SINEW_SANITIZE})
    add_compile_definitions(SN_INSTRUMENTED)
endif()

# The compiler knows its target better than CMAKE_SYSTEM_PROCESSOR does.
include(CheckSymbolExists)
set(CMAKE_REQUIRED_INCLUDES ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
check_symbol_exists(SN_HAS_AVX2 base/simd.h SINEW_HAS_AVX2)
unset(CMAKE_REQUIRED_INCLUDES)

# Adds a static library, known outside as sinew::<export_name>, to sinew_libraries.
macro(sinew_add_library target export_name)
    add_library(${target} STATIC)
    add_library(sinew::${export_name} ALIAS ${target})
    set_target_properties(${target} PROPERTIES EXPORT_NAME ${export_name})
    list(APPEND sinew_libraries ${target})
endmacro()
set(sinew_libraries "")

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
    if(SINEW_HAS_AVX2)
        list(APPEND paths AVX2)
    endif()
    foreach(path IN LISTS paths)
        set(objects ${target}-wide-${path})
        add_library(${objects} OBJECT ${sources})
        target_compile_definitions(${objects} PRIVATE SN_WIDE_${path})
        target_include_directories(${objects} PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
        if(path STREQUAL AVX2)
            target_compile_options(${objects} PRIVATE
                "$<IF:$<BOOL:${MSVC}>,/arch:AVX2,-mavx2;-mfma;-mf16c;-mbmi;-mbmi2;-mpopcnt>"
                $<$<BOOL:${MINGW}>:-fno-lto>) # wide_avx2.h defines assembler macros
        endif()
        target_sources(${target} PRIVATE $<TARGET_OBJECTS:${objects}>)
    endforeach()
endfunction()
