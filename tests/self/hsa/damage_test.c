#include "tests/self/hsa/samples.h"

#include <elf.h>

TEST(every_cut_of_a_code_object_is_refused)
{
    g_autoptr(GByteArray) bytes = sample_bytes("by_hand.gfx90a");
    for (unsigned size = SELFMAG; size < bytes->len; size++) {
        g_autofree void *cut = g_memdup2(bytes->data, size);
        assert_bad_input(ht_code_parse(cut, size, &error), "the code object is truncated");
    }
}

static const struct {
    size_t offset;
    uint8_t value;
    const char *cause;
} header_changes[] = {
    {offsetof(Elf64_Ehdr, e_machine), EM_CUDA, "for an NVIDIA GPU"},
    {EI_CLASS, ELFCLASS32, "not for an AMD GPU"},
    {EI_OSABI, 65, "not built for amdgcn-amd-amdhsa"},
    {EI_ABIVERSION, 1, "has version 3, but 4 or later is needed"},
    {offsetof(Elf64_Ehdr, e_type), ET_REL, "is not linked"},
    {offsetof(Elf64_Ehdr, e_shstrndx), 200, "bad ELF header"},
    {sizeof(Elf64_Ehdr) + sizeof(Elf64_Phdr) + offsetof(Elf64_Phdr, p_vaddr), 16, "is not at address 0"},
    {offsetof(Elf64_Ehdr, e_phnum), 0, "nothing to load"},
    {offsetof(Elf64_Ehdr, e_flags), 0xfe, "for an unknown GPU (0xfe)"},
};

TEST_LOOP(foreign_headers_are_named, G_N_ELEMENTS(header_changes))
{
    g_autoptr(GByteArray) bytes = sample_bytes("by_hand.gfx90a");
    bytes->data[header_changes[_i].offset] = header_changes[_i].value;
    assert_bad_input(ht_code_parse(bytes->data, bytes->len, &error), header_changes[_i].cause);
}

/* Each overwrites the bytes that begin `offset` after the start of the first `anchor`. */
static const struct {
    const char *anchor;
    int offset;
    const char *replacement, *cause;
} note_changes[] = {
    {"AMDGPU", 0, "X", "has no metadata"},
    {"AMDGPU", 8, "\xdd\xff\xff\xff\xff", "is not valid MessagePack"},
    {"AMDGPU", 8,
     "\x91\x91\x91\x91\x91\x91\x91\x91\x91\x91\x91\x91\x91\x91\x91\x91\x91\x91\x91\x91\x91\x91\x91\x91\x91"
     "\x91\x91\x91\x91\x91\x91\x91\x91\x91\x01",
     "is not valid MessagePack"},
    {"amdhsa.kernels", 0, "X", "amdhsa.kernels is missing"},
    {".symbol", 1, "X", "kernel 'idle': the code object's metadata is damaged: .symbol is missing"},
    {".name", 6, "\n", ".name has a control character"},
    {".kernarg_segment_size", 21, "\x02", "an argument ends past .kernarg_segment_size"},
    {".kernarg_segment_size", 21, "\xff", "is not a number of 32 bits"},
    {".kernarg_segment_align", 22, "\x03", "is not an alignment"},
};

TEST_LOOP(damaged_metadata_is_named, G_N_ELEMENTS(note_changes))
{
    g_autoptr(GByteArray) bytes = sample_bytes("by_hand.gfx90a");
    char *anchor = memmem(bytes->data, bytes->len, note_changes[_i].anchor, strlen(note_changes[_i].anchor));
    ck_assert_ptr_nonnull(anchor);
    memmove(anchor + note_changes[_i].offset, note_changes[_i].replacement,
            strlen(note_changes[_i].replacement));
    assert_bad_input(ht_code_parse(bytes->data, bytes->len, &error), note_changes[_i].cause);
}

static Elf64_Shdr *first_section(GByteArray *bytes, unsigned type)
{
    const Elf64_Ehdr *header = (const void *)bytes->data;
    Elf64_Shdr *section = (void *)(bytes->data + header->e_shoff);
    while (section->sh_type != type)
        section++;
    return section;
}

TEST(a_stripped_code_object_is_refused)
{
    g_autoptr(GByteArray) bytes = sample_bytes("by_hand.gfx90a");
    first_section(bytes, SHT_SYMTAB)->sh_type = SHT_NULL;
    assert_bad_input(ht_code_parse(bytes->data, bytes->len, &error), "has no symbol table");
}

TEST(symbols_that_would_mislead_the_loader_are_refused)
{
    g_autoptr(GByteArray) bytes = sample_bytes("by_hand.gfx90a");
    Elf64_Sym *descriptor = (void *)(bytes->data + first_section(bytes, SHT_DYNSYM)->sh_offset);
    while (ELF64_ST_TYPE(descriptor->st_info) != STT_OBJECT)
        descriptor++;
    descriptor->st_value += 8;
    assert_bad_input(ht_code_parse(bytes->data, bytes->len, &error), "a symbol lies outside its section");
    descriptor->st_shndx = 999;
    assert_bad_input(ht_code_parse(bytes->data, bytes->len, &error), "bad symbol");
}

TEST(a_relocation_that_would_mislead_the_loader_is_refused)
{
    g_autoptr(GByteArray) bytes = sample_bytes("wrapper-v5.gfx90a");
    Elf64_Shdr *table = first_section(bytes, SHT_RELA);
    table->sh_flags = 0;
    ((Elf64_Rela *)(bytes->data + table->sh_offset))->r_offset = 1 << 30;
    assert_bad_input(ht_code_parse(bytes->data, bytes->len, &error),
                     "a relocation points outside the segments");
}

static void expect_sound(const ht_object_info *object)
{
    for (uint32_t k = 0; k < object->kernel_count; k++) {
        const ht_kernel_info *kernel = object->kernels[k];
        for (uint32_t i = 0; i < kernel->arg_count + kernel->hidden_count; i++)
            if ((uint64_t)kernel->args[i]->offset + kernel->args[i]->size > kernel->kernarg_size)
                ck_abort_msg("argument %u of '%s' lies outside the segment", i, kernel->name);
    }
}

TEST(random_damage_is_refused_in_one_line_or_leaves_a_sound_description)
{
    g_autoptr(GByteArray) bytes = sample_bytes("by_hand.gfx90a");
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    unsigned refused = 0;
    for (int round = 0; round < 20000; round++) {
        g_autofree uint8_t *changed = g_memdup2(bytes->data, bytes->len);
        for (int i = 0; i < 3; i++)
            changed[g_rand_int_range(random, 0, bytes->len)] = g_rand_int(random);
        ht_code *code = ht_code_parse(changed, bytes->len, &error);
        if (code)
            expect_sound(ht_code_object(code, 0));
        else if (error.kind != HT_ERROR_INPUT || strchr(error.message, '\n'))
            ck_abort_msg("round %d: %s", round, error.message);
        refused += !code;
        ht_code_free(code);
    }
    ck_assert_uint_gt(refused, 2000);
}
