add_executable(reliability_worker worker/main.cpp workload.cpp)
target_include_directories(reliability_worker PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(reliability_worker PRIVATE orrery_engine fmt::fmt)
orrery_enable_warnings(reliability_worker)

orrery_add_tests(reliability orrery_engine)
target_compile_definitions(reliability_tests PRIVATE WORKER_PROGRAM="$<TARGET_FILE:reliability_worker>")
add_dependencies(reliability_tests reliability_worker)
