# Static, because each shared library adds to the time that the program takes to start.
set(OPENSSL_USE_STATIC_LIBS ON)
find_package(OpenSSL 3 REQUIRED)

foreach(room http scripting rest harness explorer)
  add_subdirectory(${room})
endforeach()

add_executable(orrery_serve main.cpp)
set_target_properties(orrery_serve PROPERTIES OUTPUT_NAME orrery-serve)
orrery_use_layers(orrery_serve core cli http rest harness explorer)
orrery_enable_warnings(orrery_serve)
add_dependencies(orrery_programs orrery_serve)
