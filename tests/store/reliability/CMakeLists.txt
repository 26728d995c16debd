add_executable(reliability_worker worker/main.cpp workload.cpp)
target_include_directories(reliability_worker PRIVATE ${PROJECT_SOURCE_DIR}/tests)
orrery_use_layers(reliability_worker core store engine)
orrery_enable_warnings(reliability_worker)

orrery_add_tests(reliability core store engine)
target_compile_definitions(reliability_tests PRIVATE WORKER_PROGRAM="$<TARGET_FILE:reliability_worker>")
add_dependencies(reliability_tests reliability_worker)
