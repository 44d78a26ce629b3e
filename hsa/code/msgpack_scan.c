/* msgpack-c allocates for as many elements as an array or map claims, so the claims are tested first. */
#include "hsa/code/parse.h"

/* What follows the type bytes 0xc0 to 0xdf: a length, `fixed` bytes, then that many bytes or values. */
static const struct format {
    uint8_t length_width, fixed, values_each;
} formats[32] = {
    [0x04] = {1, 0, 0}, {2, 0, 0}, {4, 0, 0},                        /* binary */
    [0x07] = {1, 1, 0}, {2, 1, 0}, {4, 1, 0},                        /* extension */
    [0x0a] = {0, 4, 0}, {0, 8, 0},                                   /* float */
    [0x0c] = {0, 1, 0}, {0, 2, 0}, {0, 4, 0}, {0, 8, 0},             /* unsigned */
    [0x10] = {0, 1, 0}, {0, 2, 0}, {0, 4, 0}, {0, 8, 0},             /* signed */
    [0x14] = {0, 2, 0}, {0, 3, 0}, {0, 5, 0}, {0, 9, 0}, {0, 17, 0}, /* short extension */
    [0x19] = {1, 0, 0}, {2, 0, 0}, {4, 0, 0},                        /* string */
    [0x1c] = {2, 0, 1}, {4, 0, 1},                                   /* array */
    [0x1e] = {2, 0, 2}, {4, 0, 2},                                   /* map */
};

bool msgpack_is_whole(const uint8_t *bytes, size_t size)
{
    uint64_t at = 0;
    for (uint64_t awaited = 1; awaited > 0; awaited--) {
        if (!range_fits(at, awaited, size))
            return false;
        uint8_t type = bytes[at++];
        if ((type & 0xe0) == 0x80) /* a short map or array */
            awaited += (type & 0x0f) * (type & 0x10 ? 1 : 2);
        if ((type & 0xe0) == 0xa0) /* a short string */
            at += type & 0x1f;
        if ((type & 0xe0) != 0xc0)
            continue;

        struct format format = formats[type & 0x1f];
        if (!range_fits(at, format.length_width, size))
            return false;
        uint64_t length = 0;
        for (unsigned i = 0; i < format.length_width; i++)
            length = length << 8 | bytes[at++];
        at += format.fixed + (format.values_each ? 0 : length);
        awaited += format.values_each * length;
    }
    return at <= size;
}
