set(OPENSSL_USE_STATIC_LIBS ON)
find_package(OpenSSL 3 REQUIRED)
orrery_add_tests(http support json http OpenSSL::SSL)
