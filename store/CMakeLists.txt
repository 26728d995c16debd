orrery_add_layer(store USES json partition LIBRARIES Orrery::lmdb Threads::Threads)

get_target_property(sources orrery_store SOURCES)
if(ORRERY_WITH_MONGODB)
  # Only the cluster driver's headers are needed here: see mongodb/driver.h.
  pkg_check_modules(MONGOC REQUIRED libmongoc-1.0)
  target_link_libraries(orrery_store PRIVATE Orrery::bson-1.0 ${CMAKE_DL_LIBS})
  list(FILTER sources EXCLUDE REGEX "/mongodb/absent\\.cpp$")
  target_include_directories(orrery_store SYSTEM PRIVATE ${MONGOC_INCLUDE_DIRS})
else()
  list(FILTER sources EXCLUDE REGEX "/store/mongodb/[a-z_]+\\.cpp$")
  list(APPEND sources mongodb/absent.cpp)
endif()
set_target_properties(orrery_store PROPERTIES SOURCES "${sources}")

# xxHash and Highway are used through their headers alone.
find_path(xxhash_headers xxhash.h REQUIRED)
find_path(highway_headers hwy/highway.h REQUIRED)
target_include_directories(orrery_store SYSTEM PRIVATE ${xxhash_headers} ${highway_headers})
set_source_files_properties(tiles/kernels.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
