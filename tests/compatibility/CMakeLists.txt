# What release 0.1 wrote, and what was written against it. Never change these files to make a test pass: a release that
# stores or offers more adds files of its own.

add_executable(compatibility_program release-0.1/program.cpp)
target_link_libraries(compatibility_program PRIVATE Orrery::orrery)
orrery_enable_warnings(compatibility_program)

set(release ${CMAKE_CURRENT_SOURCE_DIR}/release-0.1)
add_test(NAME compatibility_program
         COMMAND ${expect_output} ${release}/program.txt $<TARGET_FILE:compatibility_program>)
add_test(NAME compatibility_commands
         COMMAND ${expect_output} ${release}/commands.txt ${release}/commands $<TARGET_FILE:orrery_program>)

set(stored ${CMAKE_CURRENT_BINARY_DIR}/format-1)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS format-1.tar.xz)
file(ARCHIVE_EXTRACT INPUT ${CMAKE_CURRENT_SOURCE_DIR}/format-1.tar.xz DESTINATION ${stored})

orrery_add_tests(compatibility_clock Orrery::orrery)
set_tests_properties(compatibility_clock_tests PROPERTIES ENVIRONMENT ORRERY_STORED=${stored})

if(ORRERY_BUILD_SERVER)
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  add_test(NAME compatibility_account_tests COMMAND Python3::Interpreter -B -m unittest account_test
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(compatibility_account_tests PROPERTIES ENVIRONMENT
                       "ORRERY_STORED=${stored};ORRERY_PROGRAM=$<TARGET_FILE:orrery_program>;PYTHONPATH=../tools/cli:../tools/server/sdk")
endif()
