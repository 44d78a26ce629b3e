if(NOT HSATEST_EMULATOR)
    return()
endif()

# add_checkers_suite(NAME SOURCES file... GPUS target... [LABELS label...])
function(add_checkers_suite name)
    cmake_parse_arguments(PARSE_ARGV 1 suite "" "" "SOURCES;GPUS;LABELS")
    ht_add_suite(${name} SOURCES corpus.c ${suite_SOURCES} LABELS ${suite_LABELS})
    list(JOIN suite_GPUS "\",\"" gpus)
    target_compile_definitions(test_${name} PRIVATE "GPUS=\"${gpus}\"")
    if(new-rocm IN_LIST suite_LABELS)
        set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT ROCM_PATH=${HSATEST_NEW_ROCM})
    endif()
endfunction()

add_checkers_suite(checkers SOURCES findings.c footprint.c accounts.c foreign.c waits.c fragments.c
    ${PROJECT_SOURCE_DIR}/emulator/checkers/footprint.c GPUS gfx90a gfx1030)
foreach(faulty 0 1)
    ht_add_kernels(test_checkers SOURCES kernels/atomicity.cl kernels/race.cl GPUS gfx90a gfx1030
        OPTIONS -cl-std=CL2.0 -DFAULTY=${faulty} SUFFIX ${faulty} DEPENDS kernels/twins.h kernels/atomicity.h)
endforeach()
add_checkers_suite(checked_programs SOURCES queues.c pipeline.c GPUS gfx90a)
add_checkers_suite(checkers_twins SOURCES twins.c large_dispatches.c GPUS gfx90a gfx1030 LABELS slow)
add_checkers_suite(checked_code SOURCES same_code.c GPUS gfx90a gfx1030)
target_link_libraries(test_checked_code PRIVATE ht_harness)
add_checkers_suite(built_in_checks SOURCES built_in_cases.c GPUS gfx90a gfx1030 LABELS slow)
if(HSATEST_NEW_ROCM)
    add_checkers_suite(checkers_new SOURCES twins.c waits.c fragments.c GPUS gfx942 gfx1100 gfx1201 LABELS slow new-rocm)
    add_checkers_suite(checked_waves SOURCES hazards.c alignment.c fragments.c
        GPUS gfx900 gfx908 gfx90a gfx942 gfx1010 gfx1100 gfx1201 LABELS slow new-rocm)
    add_checkers_suite(checked_products SOURCES products.c GPUS gfx90a gfx942 gfx1201 LABELS slow new-rocm)
endif()

find_program(OCLGRIND_KERNEL oclgrind-kernel)
if(OCLGRIND_KERNEL)
    add_checkers_suite(oclgrind SOURCES oclgrind.c GPUS gfx90a gfx1030 LABELS slow)
endif()

find_program(LLVM_OBJDUMP NAMES llvm-objdump-19 llvm-objdump)
if(LLVM_OBJDUMP AND NOT HSATEST_SANITIZE)
    ht_glob_sources(workloads ${PROJECT_SOURCE_DIR}/tests/kernels)
    add_executable(remove_waits remove_waits.c listing.c hazardous.c ${workloads})
    target_link_libraries(remove_waits PRIVATE hsatest_lib PkgConfig::GLIB m)
    target_link_options(remove_waits PRIVATE
        LINKER:--wrap=ht_launch_args,--wrap=ht_use_program,--wrap=ht_build_options)
    target_compile_definitions(remove_waits PRIVATE
        SOURCE_DIR="${PROJECT_SOURCE_DIR}" BUILD_DIR="${PROJECT_BINARY_DIR}" OBJDUMP="${LLVM_OBJDUMP}")
    set_target_properties(remove_waits PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

    add_checkers_suite(built_in_waits SOURCES built_in_waits.c removal.c GPUS gfx90a gfx1030 LABELS slow)
    if(HSATEST_NEW_ROCM)
        add_checkers_suite(built_in_waits_new SOURCES built_in_waits.c removal.c GPUS gfx1201
            LABELS slow new-rocm)
        add_checkers_suite(removed_delays SOURCES removed_delays.c removal.c
            GPUS gfx908 gfx90a gfx942 gfx1010 gfx1100 gfx1201 LABELS slow new-rocm)
    endif()
endif()
