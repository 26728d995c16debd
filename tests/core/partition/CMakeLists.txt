orrery_add_tests(partition support json partition)
