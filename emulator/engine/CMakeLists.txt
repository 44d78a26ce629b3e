# The compute engine. steps/ is compiled once for each kind of host vector.

# The build runs the definitions of the meanings, to get their tables and the interpreter's code for them.
ht_glob_sources(builder ../isa/builder)
ht_glob_sources(meanings ../isa/meanings)
add_executable(emu_generate generate.c ${builder} ${meanings})
target_compile_options(emu_generate PRIVATE -O0)
set_target_properties(emu_generate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
add_custom_command(OUTPUT ${generated}/meaning_names.h ${generated}/meanings.c ${generated}/arithmetic.c
    ${generated}/helper_names.h ${generated}/helpers.c
    COMMAND emu_generate ${generated} DEPENDS emu_generate COMMENT "Generating the meanings" VERBATIM)
add_custom_target(emu_meanings DEPENDS ${generated}/meaning_names.h)

ht_glob_sources(sources ../isa lower run translate)
list(REMOVE_ITEM sources ${builder} ${meanings})
add_library(emu_isa OBJECT handlers.c watching.c ${sources} ${generated}/meanings.c)
add_dependencies(emu_isa emu_meanings)
target_include_directories(emu_isa PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(emu_isa PUBLIC -fopenmp-simd)
target_link_libraries(emu_isa PUBLIC Threads::Threads ${CMAKE_DL_LIBS} m)

# The translator is a program, so that LLVM is never loaded into a user's. It has the helpers as LLVM's IR, from
# the clang of the same release.
find_program(HSATEST_LLVM_CONFIG NAMES llvm-config-19 llvm-config-22 llvm-config REQUIRED)
foreach(question bindir includedir libdir version)
    execute_process(COMMAND ${HSATEST_LLVM_CONFIG} --${question} OUTPUT_VARIABLE llvm_${question}
        OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endforeach()
if(NOT llvm_version MATCHES "^(19|22)\\.")
    message(WARNING "The translator has been tried with LLVM 19 and 22, not with ${llvm_version}. "
        "Run the suite isa_translation before you trust its results.")
endif()
find_path(HSATEST_LLVM_INCLUDE llvm-c/Core.h PATHS ${llvm_includedir} NO_DEFAULT_PATH REQUIRED)
find_library(HSATEST_LLVM_LIBRARY LLVM PATHS ${llvm_libdir} NO_DEFAULT_PATH REQUIRED)
# Where the file itself lies is where dpkg knows it, and no run path is needed.
file(REAL_PATH ${HSATEST_LLVM_LIBRARY} llvm_library)
find_program(HSATEST_LLVM_CLANG clang PATHS ${llvm_bindir} NO_DEFAULT_PATH REQUIRED)
# The IR keeps its source's name, which is relative so that nothing installed leads back to the build.
add_custom_command(OUTPUT ${generated}/helpers.bc
    COMMAND ${HSATEST_LLVM_CLANG} -c -emit-llvm --target=${CMAKE_SYSTEM_PROCESSOR}-linux-gnu
        -O2 -fno-vectorize -fno-slp-vectorize -ffp-contract=off -fno-math-errno
        -D_GNU_SOURCE -I${PROJECT_SOURCE_DIR} -MD -MF ${generated}/helpers.d generated/helpers.c -o ${generated}/helpers.bc
    DEPENDS ${generated}/helpers.c DEPFILE ${generated}/helpers.d COMMENT "Compiling the helpers" VERBATIM)
ht_glob_sources(translator translator)
add_executable(hsatest-translator ${translator} translate/cache.c lower/store.c ${generated}/meanings.c)
add_dependencies(hsatest-translator emu_meanings)
add_dependencies(emu_isa hsatest-translator)
set_source_files_properties(translator/helpers.c PROPERTIES OBJECT_DEPENDS ${generated}/helpers.bc
    COMPILE_DEFINITIONS HELPER_CODE="${generated}/helpers.bc")
target_include_directories(hsatest-translator PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(hsatest-translator SYSTEM PRIVATE ${HSATEST_LLVM_INCLUDE})
target_compile_options(hsatest-translator PRIVATE -fopenmp-simd)
target_link_libraries(hsatest-translator PRIVATE ${llvm_library} m)
set_target_properties(hsatest-translator PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/hsatest
    INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS hsatest-translator RUNTIME DESTINATION ${CMAKE_INSTALL_LIBDIR}/hsatest)

ht_glob_sources(operations steps)
set_source_files_properties(steps/matrix_panels.c PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)
function(add_operations simd)
    add_library(emu_ops_${simd} OBJECT ${operations} ${generated}/arithmetic.c)
    add_dependencies(emu_ops_${simd} emu_meanings)
    target_include_directories(emu_ops_${simd} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
    target_compile_definitions(emu_ops_${simd} PRIVATE EMU_SIMD=${simd})
    # Nothing reads errno or the exception flags, and without these two promises little would vectorise.
    target_compile_options(emu_ops_${simd} PRIVATE
        -O3 -g1 -fopenmp-simd -fno-math-errno -fno-trapping-math -fno-strict-aliasing ${ARGN})
    target_sources(emu_isa INTERFACE $<TARGET_OBJECTS:emu_ops_${simd}>)
endfunction()

add_operations(portable $<$<BOOL:${HSATEST_SANITIZE}>:-O1>)
# Sanitizers stop all vectorisation, so they get only the portable build of the same source.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT HSATEST_SANITIZE)
    set_source_files_properties(handlers.c PROPERTIES COMPILE_DEFINITIONS EMU_X86_VECTORS)
    set(fast -fomit-frame-pointer -fno-stack-protector -fcf-protection=none -mno-vzeroupper)
    add_operations(avx2 -mavx2 -mf16c -mfma -mbmi -mbmi2 -mtune=haswell ${fast})
    add_operations(avx512 -march=skylake-avx512 -mprefer-vector-width=512 ${fast})
    set_target_properties(emu_ops_avx2 emu_ops_avx512 PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endif()
