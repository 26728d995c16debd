orrery_add_layer(partition USES support json LIBRARIES Orrery::murmurhash)
