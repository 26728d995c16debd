orrery_add_layer(parser USES json LIBRARIES orrery_grammar)
