orrery_add_tests(executor core parser planner store engine)
