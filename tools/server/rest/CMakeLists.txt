# Static, because each shared library adds to the time that the program takes to start.
set(OPENSSL_USE_STATIC_LIBS ON)
find_package(OpenSSL 3 REQUIRED)
orrery_add_layer(gateway USES engine scripting LIBRARIES OpenSSL::SSL Threads::Threads)
