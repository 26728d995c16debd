orrery_add_tests(executor core parser store engine)
