ht_add_suite(report SOURCES samples.c merge.c compare.c input.c junit.c)
ht_add_suite(baseline SOURCES baseline.c LIBRARIES ht_harness)

find_program(CHROMIUM NAMES chromium chromium-browser google-chrome)
if(CHROMIUM AND HSATEST_EMULATOR)
    ht_add_suite(page SOURCES samples.c page.c LABELS slow)
    target_compile_definitions(test_page PRIVATE CHROMIUM="${CHROMIUM}")
endif()
