find_program(SLURMCTLD slurmctld PATHS /usr/sbin)
if(SLURMCTLD AND HSATEST_EMULATOR)
    ht_add_suite(slurm SOURCES cluster.c slurm.c LABELS slow)
endif()
