# Gives sinew::sinew, sinew::tools and sinew::gl, and each with -shared, as far as they were built.
include(${CMAKE_CURRENT_LIST_DIR}/sinew-targets.cmake)

foreach(sinew_component IN LISTS sinew_FIND_COMPONENTS)
    if(TARGET sinew::${sinew_component})
        set(sinew_${sinew_component}_FOUND TRUE)
    elseif(sinew_FIND_REQUIRED_${sinew_component})
        set(sinew_FOUND FALSE)
        set(sinew_NOT_FOUND_MESSAGE "This installation has no sinew::${sinew_component}.")
    endif()
endforeach()
