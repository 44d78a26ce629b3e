#include "tests/self/hsa/samples.h"

ht_error error;

GByteArray *sample_bytes(const char *name)
{
    char *bytes;
    gsize size;
    ck_assert(g_file_get_contents(text(KERNEL_DIR "/%s.co", name), &bytes, &size, NULL));
    return g_byte_array_new_take((guint8 *)bytes, size);
}

ht_code *sample_code(const char *name)
{
    ht_code *code = ht_code_read(text(KERNEL_DIR "/%s.co", name), &error);
    assert_ok(code);
    return code;
}
