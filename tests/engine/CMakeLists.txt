orrery_add_tests(engine core store engine)
