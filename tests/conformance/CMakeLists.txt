# A fixed sample of piglit's cases. `./dev conformance` runs them all.

function(ht_add_conformance_sample gpu labels)
    add_test(NAME conformance.${gpu} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run.sh --sample ${gpu})
    set_tests_properties(conformance.${gpu} PROPERTIES LABELS "${labels}" TIMEOUT 600 ENVIRONMENT
        "HSATEST=${PROJECT_BINARY_DIR}/bin/hsatest;HSATEST_NEW_ROCM=${HSATEST_NEW_ROCM};XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/tests/cache")
endfunction()

foreach(gpu gfx90a gfx1030)
    ht_add_conformance_sample(${gpu} slow)
endforeach()
if(HSATEST_NEW_ROCM)
    foreach(gpu gfx942 gfx1100 gfx1201)
        ht_add_conformance_sample(${gpu} "slow;new-rocm")
    endforeach()
endif()
