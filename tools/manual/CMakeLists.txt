# The man page and the shells' completions are written by a program that reads the definitions of the commands.

add_executable(orrery_describe main.cpp man_page.cpp completion.cpp)
set_target_properties(orrery_describe PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
orrery_use_layers(orrery_describe core cli)
target_compile_options(orrery_describe PRIVATE -O0)
orrery_enable_warnings(orrery_describe)

set(folder ${PROJECT_BINARY_DIR}/manual)
file(MAKE_DIRECTORY ${folder})
set(files orrery.1.gz orrery.bash orrery.zsh)
list(TRANSFORM files PREPEND ${folder}/)
add_custom_command(
  OUTPUT ${files}
  COMMAND orrery_describe ${PROJECT_VERSION}
  COMMAND gzip --force --best --no-name orrery.1
  DEPENDS orrery_describe
  WORKING_DIRECTORY ${folder}
  COMMENT "Writing the man page and the completions")
add_custom_target(orrery_manual ALL DEPENDS ${files})
