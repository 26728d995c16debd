# Each room is a layer, so it can include only the rooms that its own CMakeLists.txt names.
foreach(room ${orrery_store_rooms})
  add_subdirectory(${room})
endforeach()
