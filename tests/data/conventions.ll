; What LLVM versions do differently: callee-saved SGPRs, the addresses of symbols, apertures and SDWA.
target triple = "amdgcn-amd-amdhsa"

@table = addrspace(4) constant [4 x i32] [i32 11, i32 22, i32 33, i32 44]

declare void @fill(ptr addrspace(5))

define amdgpu_kernel void @keeps_across_call(ptr addrspace(1) %out, ptr addrspace(1) %in) #0 {
  %kept = load <16 x i32>, ptr addrspace(1) %in
  %slot = alloca i32, addrspace(5)
  call void @fill(ptr addrspace(5) %slot)
  %filled = load i32, ptr addrspace(5) %slot
  %all = insertelement <16 x i32> %kept, i32 %filled, i32 3
  store <16 x i32> %all, ptr addrspace(1) %out
  ret void
}

define i32 @reads_table(i32 %x, ptr addrspace(3) %shared) #0 {
  %index = and i32 %x, 3
  %entry = getelementptr [4 x i32], ptr addrspace(4) @table, i32 0, i32 %index
  %value = load i32, ptr addrspace(4) %entry
  %flat = addrspacecast ptr addrspace(3) %shared to ptr
  store volatile i32 %value, ptr %flat
  %high = ashr i32 %x, 16
  %sum = add i32 %high, %value
  ret i32 %sum
}

attributes #0 = { "target-cpu"="gfx900" }
