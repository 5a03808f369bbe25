# The libraries behind the glTF reader, and the optional ones. Each that is only C++ has one small wrapper.
enable_language(CXX)
set(formats ${PROJECT_SOURCE_DIR}/src/formats)

find_package(meshoptimizer CONFIG REQUIRED)
find_package(simdjson CONFIG REQUIRED)
target_sources(sinew-tools PRIVATE ${formats}/gltf/tree.cpp)
target_link_libraries(sinew-tools PRIVATE meshoptimizer::meshoptimizer simdjson::simdjson)
set_target_properties(sinew-tools PROPERTIES CXX_STANDARD 17)

option(SINEW_DRACO "Read Draco-compressed glTF, if Draco is installed" ON)
if(SINEW_DRACO)
    pkg_check_modules(DRACO IMPORTED_TARGET draco)
endif()
if(SINEW_DRACO AND DRACO_FOUND)
    target_sources(sinew-tools PRIVATE ${formats}/gltf/draco.cpp)
    target_compile_definitions(sinew-tools PUBLIC SN_WITH_DRACO)
    target_link_libraries(sinew-tools PRIVATE PkgConfig::DRACO)
endif()

option(SINEW_ASSIMP "Read Collada, X3D and other formats, if assimp is installed" ON)
if(SINEW_ASSIMP)
    find_package(assimp CONFIG QUIET)
endif()
if(SINEW_ASSIMP AND assimp_FOUND)
    # It is loaded when a file needs it, so only its headers and its name are used here.
    target_compile_definitions(sinew-tools PUBLIC SN_WITH_ASSIMP
        PRIVATE SN_ASSIMP_LIBRARY="$<TARGET_SONAME_FILE_NAME:assimp::assimp>")
    target_include_directories(sinew-tools SYSTEM
        PRIVATE $<TARGET_PROPERTY:assimp::assimp,INTERFACE_INCLUDE_DIRECTORIES>)
    target_link_libraries(sinew-tools PRIVATE ${CMAKE_DL_LIBS})
else()
    get_target_property(sources sinew-tools SOURCES)
    list(FILTER sources EXCLUDE REGEX "/src/formats/assimp/")
    set_target_properties(sinew-tools PROPERTIES SOURCES "${sources}")
endif()
