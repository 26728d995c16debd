orrery_add_layer(functions USES json
                 LIBRARIES Orrery::re2 Orrery::utf8proc Orrery::stemmer Orrery::GeographicLib Threads::Threads)

# Highway is used through its headers alone: see json/simd.h.
find_path(highway_headers hwy/highway.h REQUIRED)
target_include_directories(orrery_functions SYSTEM PRIVATE ${highway_headers})

# Each family has names of its own for its functions and its table.
set_target_properties(orrery_functions PROPERTIES UNITY_BUILD OFF)
