find_package(Python3 REQUIRED COMPONENTS Interpreter)

file(GLOB scripts CONFIGURE_DEPENDS *_test.py)
foreach(script ${scripts})
  cmake_path(GET script STEM name)
  add_test(NAME cli_${name}s COMMAND Python3::Interpreter -B -m unittest ${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(cli_${name}s PROPERTIES ENVIRONMENT ORRERY_PROGRAM=$<TARGET_FILE:orrery_program>)
endforeach()
set_tests_properties(cli_report_tests PROPERTIES SKIP_REGULAR_EXPRESSION "OK \\(skipped=")
