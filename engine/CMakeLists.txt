orrery_add_layer(engine USES core parser planner store executor)
