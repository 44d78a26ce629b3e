if(HSATEST_EMULATOR)
    ht_add_suite(doctor SOURCES doctor.c diagnose.c LIBRARIES ht_harness)
    ht_add_suite(health SOURCES health.c)
endif()
