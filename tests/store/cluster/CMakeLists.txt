if(NOT ORRERY_WITH_MONGODB)
  return()
endif()

# add_cluster_test(<name> <folder> <command>...): a test that is skipped unless scripts/cluster is running.
function(add_cluster_test name folder)
  add_test(NAME cluster_${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/on-cluster ${ARGN}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tests/${folder})
  set_tests_properties(cluster_${name} PROPERTIES SKIP_RETURN_CODE 77 RESOURCE_LOCK cluster LABELS cluster)
endfunction()

add_executable(pushed_filter_tests pushed_filter_test.cpp)
orrery_use_layers(pushed_filter_tests test_main core store engine)
orrery_enable_warnings(pushed_filter_tests)
add_cluster_test(pushed_filter_tests store/cluster $<TARGET_FILE:pushed_filter_tests>)

# The suites that every backend has to pass.
foreach(folder store engine executor tools/server/scripting)
  cmake_path(GET folder FILENAME suite)
  add_cluster_test(${suite}_tests ${folder} $<TARGET_FILE:${suite}_tests>)
endforeach()

if(ORRERY_BUILD_SERVER)
  add_cluster_test(explorer_tests tools/server/explorer env ORRERY_PROGRAM=$<TARGET_FILE:orrery_program>
                   PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/tools/server/sdk
                   /usr/bin/python3 -B -m unittest endpoints_test.EndpointsTest)
endif()

foreach(name placement user_view failure routers lease stall upgrade)
  # The system's Python is the one that sees the system's pymongo.
  add_cluster_test(${name}_tests store/cluster env ORRERY_PROGRAM=$<TARGET_FILE:orrery_program>
                   PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/tools/cli:${PROJECT_SOURCE_DIR}/scripts
                   /usr/bin/python3 -B -m unittest ${name}_test)
endforeach()
