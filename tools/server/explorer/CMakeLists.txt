orrery_add_layer(explorer USES core engine_internal advisor samples schema cli http scripting rest harness
                          EXCLUDE "^page/")

# The page and its two libraries become strings in the program. That takes no JavaScript tool.
find_path(ORRERY_CODEMIRROR lib/codemirror.js PATHS /usr/share/javascript/codemirror REQUIRED)
find_path(ORRERY_D3_HIERARCHY dist/d3-hierarchy.js PATHS /usr/share/nodejs/d3-hierarchy REQUIRED)
set(scripts lib/codemirror mode/javascript/javascript addon/mode/simple addon/hint/show-hint addon/edit/matchbrackets
            addon/edit/closebrackets addon/display/placeholder addon/runmode/runmode)
list(TRANSFORM scripts REPLACE ".+" "${ORRERY_CODEMIRROR}/\\0.js")
list(APPEND scripts ${ORRERY_D3_HIERARCHY}/dist/d3-hierarchy.js)
set(styles ${ORRERY_CODEMIRROR}/lib/codemirror.css)

set(page ${CMAKE_CURRENT_SOURCE_DIR}/page)
file(GLOB own CONFIGURE_DEPENDS page/*.html page/*.svg page/*.js page/styles/*.css page/common/*.js page/containers/*.js
                                page/items/*.js page/queries/*.js page/partitions/*.js page/traffic/*.js)
add_custom_command(OUTPUT assets.cpp
                   COMMAND ${CMAKE_COMMAND} -DOUTPUT=assets.cpp -DFOLDER=${page} "-DOWN=${own}" "-DSCRIPTS=${scripts}"
                           "-DSTYLES=${styles}" -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
                   DEPENDS embed.cmake ${own} ${scripts} ${styles} VERBATIM)
target_sources(orrery_explorer PRIVATE assets.cpp)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/assets.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                                                                              COMPILE_OPTIONS -Wno-overlength-strings)
