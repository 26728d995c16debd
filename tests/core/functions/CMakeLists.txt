orrery_add_tests(functions core)
