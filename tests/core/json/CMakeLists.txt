orrery_add_tests(json orrery_json)
