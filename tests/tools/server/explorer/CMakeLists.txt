orrery_add_tests(explorer_ranking explorer core)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(helpers ${PROJECT_SOURCE_DIR}/tests/tools/cli:${PROJECT_SOURCE_DIR}/tests/tools/server/sdk)
file(GLOB scripts CONFIGURE_DEPENDS *_test.py)
foreach(script ${scripts})
  cmake_path(GET script STEM name)
  add_test(NAME explorer_${name}s COMMAND Python3::Interpreter -B -m unittest ${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(explorer_${name}s PROPERTIES TIMEOUT 600 SKIP_REGULAR_EXPRESSION "OK \\(skipped="
                       ENVIRONMENT "ORRERY_PROGRAM=$<TARGET_FILE:orrery_program>;PYTHONPATH=${helpers}")
endforeach()
