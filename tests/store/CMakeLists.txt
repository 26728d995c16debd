orrery_add_tests(store core store)
set_target_properties(store_tests PROPERTIES UNITY_BUILD OFF)  # Its files use the names of different enums.
