; count_up(global uint *out, uint first), for one workgroup of one dimension.
    .amdgcn_target "amdgcn-amd-amdhsa--gfx90a"
    .text
    .globl count_up
    .p2align 8
    .type count_up,@function
count_up:
    s_load_dwordx2 s[2:3], s[0:1], 0x0
    s_load_dword s4, s[0:1], 0x8
    v_lshlrev_b32 v1, 2, v0
    s_waitcnt lgkmcnt(0)
    v_add_u32 v0, s4, v0
    global_store_dword v1, v0, s[2:3]
    s_endpgm
    .size count_up, .-count_up

    .rodata
    .p2align 6
    .amdhsa_kernel count_up
        .amdhsa_user_sgpr_kernarg_segment_ptr 1
        .amdhsa_system_sgpr_workgroup_id_x 0
        .amdhsa_kernarg_size 12
        .amdhsa_next_free_vgpr 2
        .amdhsa_next_free_sgpr 5
        .amdhsa_accum_offset 4
    .end_amdhsa_kernel

    .amdgpu_metadata
amdhsa.version: [1, 1]
amdhsa.target: amdgcn-amd-amdhsa--gfx90a
amdhsa.kernels:
  - .name: count_up
    .symbol: count_up.kd
    .args:
      - {.name: out, .offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global}
      - {.name: first, .offset: 8, .size: 4, .value_kind: by_value}
    .kernarg_segment_size: 12
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .max_flat_workgroup_size: 256
    .wavefront_size: 64
    .sgpr_count: 5
    .vgpr_count: 2
    .end_amdgpu_metadata
