# The emulated GPU: one library, preloaded into a program that uses the unmodified runtime.

ht_glob_sources(sources base machine checkers faults preload)
add_library(hsatest-emulator MODULE ${sources} ../util/demangle.c ../util/error.c ../util/fault_catalog.c)
target_include_directories(hsatest-emulator PRIVATE ${ROCR_INCLUDE_DIR})
target_compile_definitions(hsatest-emulator PRIVATE $<TARGET_PROPERTY:ROCr,INTERFACE_COMPILE_DEFINITIONS>)
target_link_libraries(hsatest-emulator PRIVATE PkgConfig::DW Threads::Threads ${CMAKE_DL_LIBS} m)
# The script keeps the error functions, which are public elsewhere, from replacing a program's own.
target_link_options(hsatest-emulator PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/preload/exports.map)
set_target_properties(hsatest-emulator PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/hsatest
    LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/preload/exports.map)

# Each access passes through many small checkers. To inline them across files saves a tenth of their time.
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND NOT CMAKE_BUILD_TYPE STREQUAL Debug)
    ht_glob_sources(checkers checkers)
    set_source_files_properties(${checkers} PROPERTIES COMPILE_OPTIONS -flto)
    target_link_options(hsatest-emulator PRIVATE -flto=auto)
endif()

add_subdirectory(engine)
target_link_libraries(hsatest-emulator PRIVATE emu_isa)

install(TARGETS hsatest-emulator LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/hsatest)
