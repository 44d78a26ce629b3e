# The compute engine alone, on a stand-in for the driver.

if(NOT HSATEST_EMULATOR)
    return()
endif()

add_library(isa_machine OBJECT assembler.c machine.c ${PROJECT_SOURCE_DIR}/emulator/base/chip.c
    ${PROJECT_SOURCE_DIR}/emulator/base/process.c ${PROJECT_SOURCE_DIR}/emulator/base/units.c)
target_link_libraries(isa_machine PUBLIC ht_test_support)
if(CMAKE_CROSSCOMPILING_EMULATOR)
    target_sources(isa_machine PRIVATE under_qemu.c)
    target_link_options(isa_machine PUBLIC LINKER:--wrap=clone)
endif()

ht_add_suite(isa SOURCES arithmetic.c chips.c held.c lanes.c memory.c ordering.c scheduling.c stops.c vector_paths.c steps.c tearing.c undefined_bits.c
    ${PROJECT_SOURCE_DIR}/emulator/checkers/uninitialised/flows.c
    answers.c LIBRARIES isa_machine emu_isa)
add_test(NAME isa.llvm22 COMMAND test_isa)
set_tests_properties(isa.llvm22 PROPERTIES ENVIRONMENT HSATEST_TEST_LLVM=22 LABELS slow TIMEOUT 600)

ht_glob_sources(translation translation)
ht_add_suite(isa_translation SOURCES ${translation} held.c steps.c scheduling.c stops.c tearing.c memory.c answers.c LIBRARIES isa_machine emu_isa LABELS slow)
set_property(TEST isa_translation APPEND PROPERTY ENVIRONMENT HSATEST_EMU_TRANSLATE_ALL=1)

ht_glob_sources(reference reference)
ht_add_suite(isa_reference SOURCES ${reference} LIBRARIES isa_machine emu_isa LABELS slow)

ht_glob_sources(matrix matrix)
ht_add_suite(isa_matrix SOURCES ${matrix} LIBRARIES isa_machine emu_isa LABELS slow)
