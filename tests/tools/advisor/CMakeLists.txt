orrery_add_tests(advisor core parser planner engine advisor samples)
