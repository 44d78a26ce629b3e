# The differential test. Its time goes to the compilers, so it stays out of the sanitizer pass.
find_path(LLVM_15_BIN ld.lld PATHS /usr/lib/llvm-15/bin NO_DEFAULT_PATH)
find_path(LLVM_19_BIN ld.lld PATHS /usr/lib/llvm-19/bin NO_DEFAULT_PATH)
find_path(DISTRIBUTION_DEVICE_LIBS ocml.bc PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/amdgcn/bitcode NO_DEFAULT_PATH)
if(NOT HSATEST_EMULATOR OR HSATEST_SANITIZE OR NOT DISTRIBUTION_DEVICE_LIBS
        OR NOT EXISTS ${LLVM_15_BIN}/clang OR NOT EXISTS ${LLVM_19_BIN}/clang)
    return()
endif()

set(host_builtins ${CMAKE_CURRENT_BINARY_DIR}/host_builtins.o)
add_custom_command(OUTPUT ${host_builtins}
    COMMAND ${LLVM_19_BIN}/clang -cl-std=CL2.0 -O0 -fPIC -c ${CMAKE_CURRENT_SOURCE_DIR}/host_builtins.cl -o ${host_builtins}
    DEPENDS host_builtins.cl layout.h COMMENT "Compiling OpenCL's built-in functions for the host" VERBATIM)
add_custom_target(differential_builtins DEPENDS ${host_builtins})

add_executable(differential_execute execute.c values.c)
target_link_libraries(differential_execute PRIVATE hsatest_hsa PkgConfig::GLIB ${CMAKE_DL_LIBS})
set_target_properties(differential_execute PROPERTIES ENABLE_EXPORTS ON)

add_executable(differential main.c builds.c expressions.c kernels.c values.c)
target_link_libraries(differential PRIVATE PkgConfig::GLIB)
target_compile_definitions(differential PRIVATE
    LLVM_15="${LLVM_15_BIN}" LLVM_19="${LLVM_19_BIN}" DEVICE_LIBS="${DISTRIBUTION_DEVICE_LIBS}"
    NEW_ROCM="${HSATEST_NEW_ROCM}" LAYOUT_DIR="${CMAKE_CURRENT_SOURCE_DIR}" HOST_BUILTINS="${host_builtins}"
    HSATEST_PROGRAM="$<TARGET_FILE:hsatest>" EXECUTE_PROGRAM="$<TARGET_FILE:differential_execute>")
add_dependencies(differential differential_builtins differential_execute hsatest)
set_target_properties(differential differential_execute PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

ht_add_suite(differential SOURCES differential_test.c LABELS slow)
target_compile_definitions(test_differential PRIVATE DIFFERENTIAL="$<TARGET_FILE:differential>")
add_dependencies(test_differential differential)
