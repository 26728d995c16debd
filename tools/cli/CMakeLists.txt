find_package(CLI11 REQUIRED)
foreach(name edit tinfo bsd md)
  orrery_find_library(${name})
  list(APPEND terminal_libraries Orrery::${name})
endforeach()
orrery_add_layer(cli USES advisor engine functions json parser partition samples store
                     LIBRARIES CLI11::CLI11 Orrery::utf8proc ${terminal_libraries} Threads::Threads)

# The layer takes every source in the folder, but main.cpp belongs to the program.
get_target_property(sources orrery_cli SOURCES)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
set_target_properties(orrery_cli PROPERTIES SOURCES "${sources}")

add_executable(orrery_program main.cpp)
set_target_properties(orrery_program PROPERTIES OUTPUT_NAME orrery)
target_compile_definitions(orrery_program PRIVATE ORRERY_VERSION="${PROJECT_VERSION}")
target_link_libraries(orrery_program PRIVATE orrery_cli fmt::fmt)
orrery_enable_warnings(orrery_program)
add_custom_target(orrery_programs DEPENDS orrery_program)
