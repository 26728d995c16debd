find_package(Python3 REQUIRED COMPONENTS Interpreter)

# A sanitizer needs far more memory and time than the caps allow.
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
set(program ${CMAKE_CURRENT_SOURCE_DIR}/capped)
if("${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}}" MATCHES "-fsanitize")
  set(program $<TARGET_FILE:orrery_program>)
endif()
set(environment ORRERY_PROGRAM=${program} ORRERY_UNCAPPED=$<TARGET_FILE:orrery_program>
                PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/tools/cli:${PROJECT_SOURCE_DIR}/tests/tools/server/sdk)

set(names stated wide_input)
if(ORRERY_BUILD_SERVER)
  list(APPEND names requests)
endif()
foreach(name ${names})
  add_test(NAME limits_${name}_tests COMMAND Python3::Interpreter -B -m unittest ${name}_test
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(limits_${name}_tests PROPERTIES ENVIRONMENT "${environment}")
endforeach()
