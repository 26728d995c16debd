orrery_add_layer(support LIBRARIES Threads::Threads)
target_include_directories(orrery_support SYSTEM PUBLIC ${xxhash_headers} ${highway_headers})
