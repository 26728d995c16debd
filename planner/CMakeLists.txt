orrery_add_layer(planner USES core parser)
