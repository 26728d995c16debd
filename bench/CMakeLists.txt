find_package(benchmark REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(orrery_benchmarks ${sources} engines/orrery.cpp engines/duckdb.cpp)
target_include_directories(orrery_benchmarks PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(orrery_benchmarks PRIVATE ORRERY_VERSION="${PROJECT_VERSION}"
                                                     ORRERY_PROGRAM="$<TARGET_FILE:orrery_program>")
orrery_use_layers(orrery_benchmarks core parser planner store engine samples)
target_link_libraries(orrery_benchmarks PRIVATE benchmark::benchmark ${CMAKE_DL_LIBS})
add_dependencies(orrery_benchmarks orrery_program)
orrery_enable_warnings(orrery_benchmarks)

# A peer whose client library is missing is left out, and the suite says so.
function(add_peer name package library)
  find_package(${package} QUIET)
  if(TARGET ${library})
    target_sources(orrery_benchmarks PRIVATE engines/${name}.cpp)
    target_link_libraries(orrery_benchmarks PRIVATE ${library})
  else()
    set_property(SOURCE engine.cpp APPEND PROPERTY COMPILE_DEFINITIONS WITHOUT_${package})
  endif()
endfunction()
add_peer(sqlite SQLite3 SQLite::SQLite3)
add_peer(postgres PostgreSQL PostgreSQL::PostgreSQL)

if(ORRERY_WITH_MONGODB)
  add_subdirectory(cluster)
endif()
add_subdirectory(rest)
