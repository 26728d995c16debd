find_package(antlr4-runtime REQUIRED)
find_program(ANTLR4_TOOL antlr4 REQUIRED)

execute_process(COMMAND ${ANTLR4_TOOL} OUTPUT_VARIABLE banner COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCH "[0-9]+\\.[0-9]+" tool_version "${banner}")
string(REGEX MATCH "[0-9]+\\.[0-9]+" runtime_version "${ANTLR_VERSION}")
# Versions 4.7 to 4.9 share one format for the generated tables. Any other runtime needs its own tool.
set(interchangeable 4.7 4.8 4.9)
if(NOT (tool_version STREQUAL runtime_version
        OR (tool_version IN_LIST interchangeable AND runtime_version IN_LIST interchangeable)))
  message(FATAL_ERROR "The ANTLR tool ${ANTLR4_TOOL} is version ${tool_version}, and its code does not work with the "
                      "ANTLR runtime ${runtime_version}. Set ANTLR4_TOOL to a tool of the runtime's version.")
endif()

set(include_root ${CMAKE_CURRENT_BINARY_DIR}/generated)
set(generated SqlLexer.cpp SqlLexer.h SqlParser.cpp SqlParser.h)
list(TRANSFORM generated PREPEND ${include_root}/grammar/)
add_custom_command(
  OUTPUT ${generated}
  COMMAND ${ANTLR4_TOOL} -Dlanguage=Cpp -Werror -no-listener -package orrery::grammar -o ${include_root}/grammar Sql.g4
  DEPENDS Sql.g4
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMENT "Generating the SQL lexer and parser"
  VERBATIM)

add_library(orrery_grammar STATIC ${generated})
target_include_directories(orrery_grammar SYSTEM PUBLIC $<BUILD_INTERFACE:${include_root}>
                                                        $<BUILD_INTERFACE:${ANTLR4_INCLUDE_DIR}>)
set_target_properties(orrery_grammar PROPERTIES UNITY_BUILD OFF)
# The generated code puts u8"" literals in std::string.
target_compile_options(orrery_grammar PRIVATE -fno-char8_t -w)
target_link_libraries(orrery_grammar PUBLIC Orrery::antlr4-runtime Orrery::uuid)
