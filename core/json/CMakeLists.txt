orrery_add_layer(json LIBRARIES simdjson::simdjson)
