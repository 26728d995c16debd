orrery_add_layer(rest USES core parser planner store engine http scripting LIBRARIES OpenSSL::Crypto)
