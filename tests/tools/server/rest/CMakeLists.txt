orrery_add_tests(rest core parser planner store engine http rest)
