orrery_add_layer(indexing USES support json partition)
