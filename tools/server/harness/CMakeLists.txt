orrery_add_layer(harness USES core engine_internal cli http scripting rest)
