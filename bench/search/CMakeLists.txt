add_executable(orrery_search_benchmark main.cpp measure.cpp texts.cpp vectors.cpp graph.cpp)
orrery_use_layers(orrery_search_benchmark Orrery::orrery)
target_include_directories(orrery_search_benchmark PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(orrery_search_benchmark PRIVATE SQLite::SQLite3)
orrery_enable_warnings(orrery_search_benchmark)

# hnswlib uses only the vector instructions that it is compiled for.
set_source_files_properties(graph.cpp PROPERTIES COMPILE_OPTIONS "-O3;-march=native" SKIP_UNITY_BUILD_INCLUSION ON)
