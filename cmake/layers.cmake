# Turns on the warnings that all of the project's own code is held to.
function(orrery_enable_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wnon-virtual-dtor
                                           -Wno-missing-field-initializers)
  # GCC 12 reports overlaps and uninitialised reads inside std::string and std::optional that do not exist.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-maybe-uninitialized>)
  # Clang reports that the std::stable_sort of GCC 12's library calls a deprecated function.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
  # In a unity build GCC takes every source for a header.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  set_target_properties(${target} PROPERTIES COMPILE_WARNING_AS_ERROR ${ORRERY_WARNINGS_AS_ERRORS})
endfunction()

# orrery_add_layer(<name> [USES <layer>...] [LIBRARIES <target>...] [EXCLUDE <regex>])
#
# Makes the sources under the current folder, except those that match EXCLUDE, the static library orrery_<name>.
#
# The project's root is on no include path. A layer's headers are reached through a symbolic link instead, which only
# the targets that name the layer have on theirs. USES is private, so a layer does not see what its layers use in turn.
function(orrery_add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "EXCLUDE" "USES;LIBRARIES")
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  orrery_link_headers(${name} ${folder})

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  if(layer_EXCLUDE)
    list(FILTER sources EXCLUDE REGEX ${layer_EXCLUDE})
  endif()
  add_library(orrery_${name} STATIC ${sources})
  target_include_directories(orrery_${name} PUBLIC ${PROJECT_BINARY_DIR}/layers/${name} ${PROJECT_SOURCE_DIR}/include)
  orrery_use_layers(orrery_${name} ${layer_USES})
  target_link_libraries(orrery_${name} PRIVATE ${layer_LIBRARIES})
  target_compile_features(orrery_${name} PUBLIC cxx_std_20)
  orrery_enable_warnings(orrery_${name})
endfunction()

# Has the compiler vectorise the target's loops at any level of optimisation. Nothing reads errno or traps after
# arithmetic, and no result changes.
function(orrery_vectorize target)
  target_compile_options(${target} PRIVATE -fno-math-errno -fno-trapping-math -ffp-contract=off
                                           $<$<CXX_COMPILER_ID:GNU>:-ftree-vectorize -fvect-cost-model=dynamic -funswitch-loops>)
endfunction()

# Makes the project's file or folder `path` appear at the same path under layers/<name> in the build folder.
function(orrery_link_headers name path)
  set(link ${PROJECT_BINARY_DIR}/layers/${name}/${path})
  cmake_path(GET link PARENT_PATH parent)
  file(MAKE_DIRECTORY ${parent})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${path} ${link} SYMBOLIC)
endfunction()

set(orrery_store_rooms format backends catalog feed search tiles write account bulk upgrade)

# Sets `result` to the layers that the other arguments name. `core` and `store` each stand for all of their rooms.
function(orrery_expand_layers result)
  list(TRANSFORM orrery_store_rooms PREPEND store_ OUTPUT_VARIABLE store_layers)
  list(TRANSFORM ARGN REPLACE "^core$" "support;json;partition;indexing;functions" OUTPUT_VARIABLE layers)
  list(TRANSFORM layers REPLACE "^store$" "${store_layers}")
  set(${result} ${layers} PARENT_SCOPE)
endfunction()

# orrery_use_layers(<target> <layer>...): lets the target include and call the layers.
# A name with `::` in it is a target, and is linked as it is.
function(orrery_use_layers target)
  orrery_expand_layers(layers ${ARGN})
  list(TRANSFORM layers PREPEND orrery_ REGEX "^[a-z_]+$")
  target_link_libraries(${target} PRIVATE ${layers} fmt::fmt Boost::headers)
endfunction()

# orrery_add_library(<layer>...)
#
# Makes Orrery::orrery, which is what other projects link with: the layers in one archive, and the public headers alone.
function(orrery_add_library)
  orrery_expand_layers(layers ${ARGN})
  list(TRANSFORM layers REPLACE ".+" "$<TARGET_OBJECTS:orrery_\\0>" OUTPUT_VARIABLE objects)
  add_library(orrery_library STATIC ${objects})
  add_library(Orrery::orrery ALIAS orrery_library)
  set_target_properties(orrery_library PROPERTIES OUTPUT_NAME orrery EXPORT_NAME orrery)

  file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/orrery/*.h)
  target_sources(orrery_library PUBLIC FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR}/include FILES ${headers})
  target_compile_features(orrery_library PUBLIC cxx_std_20)
  target_link_libraries(orrery_library PRIVATE ${orrery_dependencies} ${CMAKE_DL_LIBS})
endfunction()
