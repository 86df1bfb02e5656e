# Defines Luwu's targets, for its own build and for the installed package alike.

# Sets `options_name` to what a host is compiled with, and `system_name` to what the static library needs.
function(luwu_requirements longjmp options_name system_name)
    set(system m pthread ${CMAKE_DL_LIBS})
    if(longjmp)
        set(${options_name} -DLUA_USE_LONGJMP=1 PARENT_SCOPE)
    else()
        # Errors unwind the host's C frames too.
        set(${options_name} -fexceptions PARENT_SCOPE)
        if(APPLE)
            list(APPEND system c++)
        else()
            list(APPEND system stdc++)
        endif()
    endif()
    set(${system_name} ${system} PARENT_SCOPE)
endfunction()

function(luwu_add_targets libraries headers longjmp)
    if(TARGET Luwu::Luwu)
        return()
    endif()
    luwu_requirements(${longjmp} options system)
    add_library(Luwu::Luwu STATIC IMPORTED GLOBAL)
    add_library(Luwu::Shared SHARED IMPORTED GLOBAL)
    set_target_properties(Luwu::Luwu Luwu::Shared PROPERTIES
        INTERFACE_INCLUDE_DIRECTORIES "${headers}"
        INTERFACE_COMPILE_OPTIONS "${options}")
    set_target_properties(Luwu::Luwu PROPERTIES
        IMPORTED_LOCATION "${libraries}/${CMAKE_STATIC_LIBRARY_PREFIX}luwu_capi${CMAKE_STATIC_LIBRARY_SUFFIX}"
        INTERFACE_LINK_LIBRARIES "${system}")
    set_target_properties(Luwu::Shared PROPERTIES
        IMPORTED_LOCATION "${libraries}/${CMAKE_SHARED_LIBRARY_PREFIX}luwu_capi${CMAKE_SHARED_LIBRARY_SUFFIX}"
        IMPORTED_NO_SONAME TRUE)
endfunction()
