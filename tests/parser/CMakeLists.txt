orrery_add_tests(parser support json parser)
