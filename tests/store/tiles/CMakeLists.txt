orrery_add_tests(tiles core parser store engine)
