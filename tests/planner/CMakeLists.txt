orrery_add_tests(planner core parser planner engine)
