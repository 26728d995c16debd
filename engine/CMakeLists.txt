orrery_add_layer(engine USES executor store)
