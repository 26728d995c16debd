orrery_add_layer(scripting USES engine)

# The layer takes every source in the folder, but sandbox/ is a program of its own, and the only one with SpiderMonkey.
get_target_property(sources orrery_scripting SOURCES)
list(FILTER sources EXCLUDE REGEX "/sandbox/[^/]+$")
set_target_properties(orrery_scripting PROPERTIES SOURCES "${sources}")

add_subdirectory(sandbox)
add_dependencies(orrery_scripting orrery_sandbox)
