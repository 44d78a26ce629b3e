// Program-scope variables. The two builds have one layout but other machine code, to show a stale cache.
// hsatest-build: -cl-std=CL2.0 -DSTEP=1000
// hsatest-build: -cl-std=CL2.0 -DSTEP=3000

__attribute__((visibility("protected"))) global uint counter = 42; // or the host could not look it up
global uint zeroed[3000];
constant uint primes[8] = {2, 3, 5, 7, 11, 13, 17, 19};
global uint *global counter_address = &counter; // needs a relocation

kernel void advance_counter(global uint *out)
{
    *out = *counter_address += STEP;
}

kernel void read_tables(global uint *out)
{
    size_t i = get_global_id(0);
    out[i] = zeroed[i] + primes[i % 8];
}
