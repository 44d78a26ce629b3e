// One sweep of a memory test: checks each word against one pattern, then overwrites it with another.
// hsatest-build: -cl-std=CL2.0

// Keep these and the report in step with tests/runtime/vram.c.
enum { PATTERN_NONE, PATTERN_CONSTANT, PATTERN_WALKING, PATTERN_ADDRESS };

typedef struct report {
    uint visited, wrong, index, wanted, found; // the last three are of the first wrong word
} report;

static uint word_of(uint2 pattern, volatile global uint *words, uint index)
{
    ulong address = (ulong)(words + index);
    if (pattern.x == PATTERN_WALKING)
        return rotate(pattern.y, index);
    if (pattern.x == PATTERN_ADDRESS)
        return ((uint)(address >> 2) + (uint)(address >> 34)) ^ pattern.y;
    return pattern.y;
}

kernel void sweep_words(volatile global uint *words, uint count, uint2 expect, uint2 write, uint descending,
                        global report *reports)
{
    report mine = {0, 0, 0, 0, 0};
    for (uint step = get_global_id(0); step < count; step += get_global_size(0)) {
        uint index = descending ? count - 1 - step : step;
        if (expect.x != PATTERN_NONE) {
            uint found = words[index], wanted = word_of(expect, words, index);
            if (found != wanted && mine.wrong++ == 0) {
                mine.index = index;
                mine.wanted = wanted;
                mine.found = found;
            }
        }
        if (write.x != PATTERN_NONE)
            words[index] = word_of(write, words, index);
        mine.visited++;
    }
    reports[get_global_id(0)] = mine;
}
