orrery_add_tests(support support)
