orrery_add_layer(store_format USES support json partition)
