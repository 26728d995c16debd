orrery_add_layer(http USES support json LIBRARIES OpenSSL::SSL Threads::Threads)
