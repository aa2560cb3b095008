; Wrong: each dword is copied through a 16-bit register before its bytes are swapped.
; Right: all 32 bits are kept. Above -O0, later passes happen to drop the copies.
; RUN: mirdbg --batch --llc llc-22 -mcpu=gfx1100 -O0 -e 'fails llc:amdgpu-isel' %s
target triple = "amdgcn-amd-amdhsa"

define i64 @f(i64 %a, i64 %b) {
  %shifted = lshr i64 %a, %b
  %swapped = call i64 @llvm.bswap.i64(i64 %shifted)
  ret i64 %swapped
}
