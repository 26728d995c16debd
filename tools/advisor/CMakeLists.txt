orrery_add_layer(advisor USES engine planner)
