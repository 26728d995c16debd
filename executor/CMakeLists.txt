orrery_add_layer(executor USES core parser planner store)
