orrery_add_layer(partition USES json LIBRARIES Orrery::murmurhash)
