// Metadata as people write it: no target, no types, and less local memory than the descriptor asks for.
    .text
    .globl idle
    .p2align 8
    .type idle, @function
idle:
    s_endpgm

    .rodata
    .p2align 6
    .amdhsa_kernel idle
        .amdhsa_group_segment_fixed_size 512
        .amdhsa_next_free_vgpr 4
        .amdhsa_next_free_sgpr 8
        .amdhsa_accum_offset 4
    .end_amdhsa_kernel

    .amdgpu_metadata
amdhsa.version: [1, 1]
amdhsa.kernels:
  - .name: idle
    .symbol: idle.kd
    .kernarg_segment_size: 16
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 8
    .vgpr_count: 4
    .max_flat_workgroup_size: 1024
    .uniform_work_group_size: 1
    .uses_dynamic_stack: true
    .args:
      - {.size: 4, .offset: 0, .value_kind: by_value}
      - {.size: 4, .offset: 4, .value_kind: hidden_none}
      - {.size: 4, .offset: 8, .value_kind: hidden_private_base}
      - {.size: 4, .offset: 12, .value_kind: hidden_shared_base}
    .end_amdgpu_metadata
