# Each folder here with a CMakeLists.txt holds the Check suites of one part of the project.

add_library(ht_test_support OBJECT support/main.c support/support.c)
target_link_libraries(ht_test_support PUBLIC PkgConfig::CHECK PkgConfig::GLIB PkgConfig::JANSSON m)
target_compile_definitions(ht_test_support PUBLIC
    SOURCE_DIR="${PROJECT_SOURCE_DIR}" BUILD_DIR="${PROJECT_BINARY_DIR}")

# ht_add_suite(NAME SOURCES file... [LIBRARIES target...] [LABELS label...] [EMULATE gpus...] [TIMEOUT seconds])
# Builds one Check program and registers it with CTest. With EMULATE, it runs once on each emulated machine.
function(ht_add_suite name)
    cmake_parse_arguments(PARSE_ARGV 1 suite "" TIMEOUT "SOURCES;LIBRARIES;LABELS;EMULATE")
    if(suite_EMULATE AND NOT HSATEST_EMULATOR)
        return()
    endif()
    if(NOT suite_TIMEOUT)
        set(suite_TIMEOUT 600)
    endif()
    add_executable(test_${name} ${suite_SOURCES})
    target_link_libraries(test_${name} PRIVATE ht_test_support ${suite_LIBRARIES})
    set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

    set(tests)
    foreach(gpus IN LISTS suite_EMULATE)
        add_test(NAME ${name}.${gpus}
            COMMAND ${PROJECT_BINARY_DIR}/bin/hsatest emulate --gpu ${gpus} -- $<TARGET_FILE:test_${name}>)
        list(APPEND tests ${name}.${gpus})
    endforeach()
    if(NOT tests)
        add_test(NAME ${name} COMMAND test_${name})
        set(tests ${name})
    endif()
    set_tests_properties(${tests} PROPERTIES LABELS "${suite_LABELS}" TIMEOUT ${suite_TIMEOUT}
        ENVIRONMENT "XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/tests/cache")
endfunction()

file(GLOB parts CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(part IN LISTS parts)
    cmake_path(GET part PARENT_PATH folder)
    add_subdirectory(${folder})
endforeach()
