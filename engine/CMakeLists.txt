orrery_add_layer(engine USES core parser planner store executor)

# The layer that the tools name. It links the whole engine, and shows one of its headers.
orrery_link_headers(engine_internal engine/internal.h)
add_library(orrery_engine_internal INTERFACE)
target_include_directories(orrery_engine_internal INTERFACE ${PROJECT_BINARY_DIR}/layers/engine_internal)
target_link_libraries(orrery_engine_internal INTERFACE $<LINK_ONLY:orrery_engine>)
