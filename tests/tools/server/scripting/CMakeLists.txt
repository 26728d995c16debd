orrery_add_tests(scripting core parser planner store engine scripting)
