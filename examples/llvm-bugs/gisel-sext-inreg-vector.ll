; Wrong: a 64-bit G_SEXT_INREG from more than 32 bits makes the high dword out of the low one.
; Right: the high dword is bits 32 to 47 of x, extended by their sign.
; RUN: mirdbg --batch --llc llc-22 -mcpu=gfx900 -global-isel -e 'fails llc:regbankselect' %s
target triple = "amdgcn-amd-amdhsa"

define i64 @f(i64 %x) {
  %narrow = trunc i64 %x to i48
  %result = sext i48 %narrow to i64
  ret i64 %result
}
