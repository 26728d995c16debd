find_package(Catch2 REQUIRED)
find_package(rapidcheck REQUIRED)

# Tests spend their time in the library, so their own code is compiled for a quick build.
add_compile_options(-O0)

add_library(orrery_test_main STATIC support/main.cpp)
target_include_directories(orrery_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(orrery_test_main PUBLIC Catch2::Catch2 fmt::fmt Threads::Threads)
orrery_enable_warnings(orrery_test_main)

# orrery_add_tests(<name> <layer>...): the sources in the current folder become the program and test <name>_tests.
# In place of a layer, Orrery::orrery gives what a user's program gets.
function(orrery_add_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_tests ${sources})
  orrery_use_layers(${name}_tests test_main ${ARGN})
  orrery_enable_warnings(${name}_tests)
  add_test(NAME ${name}_tests COMMAND ${name}_tests WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
endfunction()

set(expect_output ${CMAKE_CURRENT_SOURCE_DIR}/support/expect-output)

# The tests of a folder of the project are at the same path here. The others cut across the project.
set(suites core/support core/json core/partition core/functions parser planner store store/search store/tiles
           store/reliability store/power_cuts store/upgrade executor engine tools/advisor tools/cli compatibility
           documentation fuzz layers limits)
if(ORRERY_BUILD_SERVER)
  list(APPEND suites tools/server/http tools/server/rest tools/server/scripting tools/server/sdk
                     tools/server/explorer)
endif()
foreach(suite ${suites} store/cluster)
  add_subdirectory(${suite})
endforeach()
