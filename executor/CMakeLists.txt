orrery_add_layer(executor USES core parser planner store)
orrery_vectorize(orrery_executor)
