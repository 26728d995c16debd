orrery_add_layer(store_tiles USES support json partition store_format store_catalog LIBRARIES Threads::Threads)
set_source_files_properties(kernels.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
