pkg_search_module(SPIDERMONKEY REQUIRED IMPORTED_TARGET mozjs-102 mozjs-128 mozjs-115)

# The server-side API becomes one string in the program.
foreach(name errors log tasks messages collection chain main)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS api/${name}.js)
  file(READ api/${name}.js text)
  string(APPEND api "${text}")
endforeach()
file(CONFIGURE OUTPUT api.inc CONTENT "R\"js(@api@)js\"" @ONLY)

add_executable(orrery_sandbox main.cpp interpreter.cpp ../channel.cpp)
set_target_properties(orrery_sandbox PROPERTIES OUTPUT_NAME orrery-sandbox)
target_include_directories(orrery_sandbox PRIVATE ${PROJECT_BINARY_DIR}/layers/scripting ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(orrery_sandbox PRIVATE PkgConfig::SPIDERMONKEY Threads::Threads)
orrery_enable_warnings(orrery_sandbox)
# SpiderMonkey is built without type information, and a sanitizer cannot work under the limit on memory.
target_compile_options(orrery_sandbox PRIVATE -fno-rtti -fno-sanitize=all)
target_link_options(orrery_sandbox PRIVATE -fno-sanitize=all)
