orrery_add_layer(samples)
