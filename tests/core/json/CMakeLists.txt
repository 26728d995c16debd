orrery_add_tests(json support json)
