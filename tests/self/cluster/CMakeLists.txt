find_program(SLURMCTLD slurmctld PATHS /usr/sbin)
if(SLURMCTLD AND HSATEST_EMULATOR AND NOT HSATEST_SANITIZE)
    add_library(host_name MODULE host_name.c)
    set_target_properties(host_name PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

    ht_add_suite(slurm SOURCES cluster.c slurm.c LABELS slow)
    target_compile_definitions(test_slurm PRIVATE HOST_NAME_LIBRARY="$<TARGET_FILE:host_name>")
    add_dependencies(test_slurm host_name)
endif()
