orrery_add_layer(executor USES planner functions store)
