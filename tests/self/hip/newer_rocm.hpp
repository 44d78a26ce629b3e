// conda-forge has HIP 6.3's library but not its headers, so programs for it are built with Debian's headers.
// This bridges what has changed since those were written.
#pragma once

#include <hip/hip_runtime.h>

// rocPRIM knows the RDNA generations by name, and only the first two.
#if defined(__GFX11__) || defined(__GFX12__)
#define __gfx1030__ 1
#endif

// The newer device libraries no longer have this function.
extern "C" __device__ void __atomic_work_item_fence(__cl_mem_fence_flags, __memory_order, __memory_scope scope)
{
    if (scope == __memory_scope_work_group)
        __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
    else
        __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "");
}
