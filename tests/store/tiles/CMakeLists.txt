orrery_add_tests(tiles orrery_engine)
