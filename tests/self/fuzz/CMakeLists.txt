# The metadata reader is private to the wrapper, so its sources are compiled in.
ht_glob_sources(code_reader ${PROJECT_SOURCE_DIR}/hsa/code)
add_library(fuzz_targets OBJECT targets.c code_targets.c report_targets.c
    ${code_reader} ${PROJECT_SOURCE_DIR}/tests/kernels/expression.c)
set(libraries ht_harness PkgConfig::ELF PkgConfig::MSGPACK PkgConfig::FUZZ_COMPRESS)
pkg_check_modules(FUZZ_COMPRESS REQUIRED IMPORTED_TARGET libzstd zlib)
target_link_libraries(fuzz_targets PRIVATE ${libraries})

ht_add_suite(fuzz_cases SOURCES cases_test.c LIBRARIES fuzz_targets ${libraries})

if(HSATEST_FUZZ)
    add_executable(fuzzer fuzzer.c)
    target_link_libraries(fuzzer PRIVATE fuzz_targets ${libraries})
    target_compile_options(fuzzer PRIVATE -fvisibility=default)
    target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()

# ASan cannot start under a cap on memory.
if(HSATEST_EMULATOR AND NOT HSATEST_SANITIZE)
    ht_add_suite(limits SOURCES limits_test.c LABELS slow)
endif()
