orrery_add_tests(search core store engine)
