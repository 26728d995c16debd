orrery_add_layer(planner USES parser functions partition)
