# A shared twin of each library, from the same objects: sinew::sinew-shared, sinew::tools-shared and sinew::gl-shared.
foreach(static IN LISTS sinew_libraries)
    set(shared ${static}-shared)
    get_target_property(export_name ${static} EXPORT_NAME)
    get_target_property(kernels ${static} SOURCES)
    list(FILTER kernels INCLUDE REGEX TARGET_OBJECTS)
    add_library(${shared} SHARED $<TARGET_OBJECTS:${static}> ${kernels})
    add_library(sinew::${export_name}-shared ALIAS ${shared})
    # Before 1.0 any minor version may change the interface.
    set_target_properties(${shared} PROPERTIES
        OUTPUT_NAME ${static} EXPORT_NAME ${export_name}-shared LINKER_LANGUAGE C
        VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

    if(static STREQUAL sinew)
        target_include_directories(${shared} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
    else()
        target_link_libraries(${shared} PUBLIC sinew-shared)
    endif()
    get_target_property(libraries ${static} LINK_LIBRARIES)
    list(REMOVE_ITEM libraries sinew libraries-NOTFOUND)
    target_link_libraries(${shared} PRIVATE ${libraries})
    if(static STREQUAL sinew-tools)
        set_target_properties(${shared} PROPERTIES LINKER_LANGUAGE CXX)
    endif()

    if(MSVC)
        set_target_properties(${shared} PROPERTIES WINDOWS_EXPORT_ALL_SYMBOLS ON ARCHIVE_OUTPUT_NAME ${shared})
    elseif(APPLE)
        target_link_options(${shared} PRIVATE "LINKER:-exported_symbol,_sn_*")
    elseif(UNIX)
        target_link_options(${shared} PRIVATE
            LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map,-Bsymbolic-functions)
    endif()
endforeach()
