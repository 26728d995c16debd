orrery_add_layer(store_tiles USES support json partition indexing functions store_format store_catalog store_search
                 LIBRARIES Threads::Threads)
orrery_vectorize(orrery_store_tiles)
