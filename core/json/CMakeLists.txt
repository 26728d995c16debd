orrery_add_layer(json USES support LIBRARIES simdjson::simdjson)
orrery_vectorize(orrery_json)
