orrery_add_layer(store_feed USES support json partition store_format)
