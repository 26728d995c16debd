orrery_add_layer(advisor USES core parser planner store engine)
