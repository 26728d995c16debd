orrery_add_layer(rest USES core parser planner engine_internal http scripting LIBRARIES OpenSSL::Crypto)
