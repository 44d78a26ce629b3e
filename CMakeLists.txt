cmake_minimum_required(VERSION 3.22)
project(hsatest VERSION 0.1.0 LANGUAGES C
    DESCRIPTION "Tests AMD GPUs, their driver and their runtime through raw HSA")

option(HSATEST_EMULATOR "Build the emulated GPU" ON)
option(HSATEST_OPENCL "Build the OpenCL device, if the ICD loader is installed" ON)
option(HSATEST_TESTS "Build the project's own tests, if Check is installed" ON)
option(HSATEST_SANITIZE "Build with ASan and UBSan" OFF)
option(HSATEST_FUZZ "Build the fuzzer; needs clang, and goes with HSATEST_SANITIZE" OFF)
option(HSATEST_WERROR "Treat warnings as errors" OFF)

include(GNUInstallDirs)
include(cmake/Settings.cmake)
include(cmake/Dependencies.cmake)
enable_testing()

foreach(part util hsa emulator ctest gpu_kernels tests bench packaging)
    if(EXISTS ${PROJECT_SOURCE_DIR}/${part}/CMakeLists.txt AND (HSATEST_EMULATOR OR NOT part STREQUAL emulator))
        add_subdirectory(${part})
    endif()
endforeach()
include(cmake/Install.cmake)
