// Kernels that stop a GPU on purpose.
// hsatest-build: -cl-std=CL2.0

kernel void run_trap(void)
{
    __builtin_trap();
}

// No generation from gfx9 to gfx12 gives this scalar opcode a meaning.
kernel void run_illegal_instruction(void)
{
    __asm__ volatile(".long 0xbfff0000");
}
