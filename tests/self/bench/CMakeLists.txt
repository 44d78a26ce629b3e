ht_add_suite(sampling SOURCES sampling.c LIBRARIES ht_harness)
if(HSATEST_EMULATOR)
    ht_add_suite(bench SOURCES bench.c)
endif()
