; Each function can have only one reason for a copy to survive.
target triple = "amdgcn-amd-amdpal"

; The two values change places on each turn of the loop, which PHIs do and machines cannot.
define amdgpu_ps float @swap(float %a, float %b, i32 inreg %turns) #0 {
entry:
  br label %loop

loop:
  %x = phi float [ %a, %entry ], [ %y, %loop ]
  %y = phi float [ %b, %entry ], [ %x, %loop ]
  %turn = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void asm sideeffect "; use $0 $1", "v,v"(float %x, float %y)
  %next = add i32 %turn, 1
  %again = icmp ult i32 %next, %turns
  br i1 %again, label %loop, label %done

done:
  ret float 0.0
}

; The DPP move overwrites %old, which is still needed.
define amdgpu_ps float @tied(i32 %old, i32 %source) #0 {
  %moved = call i32 @llvm.amdgcn.update.dpp.i32(i32 %old, i32 %source, i32 1, i32 1, i32 1, i1 false)
  %product = mul i32 %moved, %old
  %result = bitcast i32 %product to float
  ret float %result
}

; Every scalar register is clobbered at one of the two points, so %value must change registers.
define amdgpu_ps void @crowded() #1 {
  %value = call i32 asm sideeffect "; make $0", "=s"()
  call void asm sideeffect "; use $0", "s,~{s0},~{s1},~{s2},~{s3},~{s4},~{s5},~{vcc}"(i32 %value)
  call void asm sideeffect "; use $0", "s"(i32 %value)
  call void asm sideeffect "; use $0", "s,~{s6},~{s7},~{s8},~{s9},~{s10},~{s11},~{s12},~{s13},~{s14},~{s15},~{s16},~{s17},~{vcc}"(i32 %value)
  ret void
}

attributes #0 = { "target-cpu"="gfx900" }
attributes #1 = { "target-cpu"="gfx900" "amdgpu-num-sgpr"="20" }
