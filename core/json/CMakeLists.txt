orrery_add_layer(json USES support LIBRARIES simdjson::simdjson)
