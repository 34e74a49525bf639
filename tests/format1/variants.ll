; The variants, flags and types that C cannot ask for. arithmetic.c calls these functions, and the
; optimiser leaves them as they are.
target datalayout = "e-m:e-p:32:32-i64:64-n32-S128"
target triple = "riscv32-unknown-linux-musl"

declare void @show(i32)
declare void @show_bit(i32)

define internal void @bit(i1 %bit) #0 {
  %word = zext i1 %bit to i32
  call void @show_bit(i32 %word)
  ret void
}

; Loose arithmetic need only come close.
define internal void @rounded(double %number) #0 {
  %whole = call double @llvm.roundeven.f64(double %number)
  %word = fptosi double %whole to i32
  call void @show(i32 %word)
  ret void
}

define void @compare_integers(i32 %a, i32 %b) #0 {
  %eq = icmp eq i32 %a, %b    call void @bit(i1 %eq)
  %ne = icmp ne i32 %a, %b    call void @bit(i1 %ne)
  %ult = icmp ult i32 %a, %b  call void @bit(i1 %ult)
  %ule = icmp ule i32 %a, %b  call void @bit(i1 %ule)
  %ugt = icmp ugt i32 %a, %b  call void @bit(i1 %ugt)
  %uge = icmp uge i32 %a, %b  call void @bit(i1 %uge)
  %slt = icmp slt i32 %a, %b  call void @bit(i1 %slt)
  %sle = icmp sle i32 %a, %b  call void @bit(i1 %sle)
  %sgt = icmp sgt i32 %a, %b  call void @bit(i1 %sgt)
  %sge = icmp sge i32 %a, %b  call void @bit(i1 %sge)
  ret void
}

define void @compare_floats(double %a, double %b) #0 {
  %false = fcmp false double %a, %b  call void @bit(i1 %false)
  %oeq = fcmp oeq double %a, %b      call void @bit(i1 %oeq)
  %ogt = fcmp ogt double %a, %b      call void @bit(i1 %ogt)
  %oge = fcmp oge double %a, %b      call void @bit(i1 %oge)
  %olt = fcmp olt double %a, %b      call void @bit(i1 %olt)
  %ole = fcmp ole double %a, %b      call void @bit(i1 %ole)
  %one = fcmp one double %a, %b      call void @bit(i1 %one)
  %ord = fcmp ord double %a, %b      call void @bit(i1 %ord)
  %uno = fcmp uno double %a, %b      call void @bit(i1 %uno)
  %ueq = fcmp ueq double %a, %b      call void @bit(i1 %ueq)
  %ugt = fcmp ugt double %a, %b      call void @bit(i1 %ugt)
  %uge = fcmp uge double %a, %b      call void @bit(i1 %uge)
  %ult = fcmp ult double %a, %b      call void @bit(i1 %ult)
  %ule = fcmp ule double %a, %b      call void @bit(i1 %ule)
  %une = fcmp une double %a, %b      call void @bit(i1 %une)
  %true = fcmp true double %a, %b    call void @bit(i1 %true)
  ret void
}

define void @compute_on_bits(i32 %first, i32 %second) #0 {
  %a = trunc i32 %first to i1
  %b = trunc i32 %second to i1
  %add = add i1 %a, %b       call void @bit(i1 %add)
  %sub = sub i1 %a, %b       call void @bit(i1 %sub)
  %mul = mul i1 %a, %b       call void @bit(i1 %mul)
  %and = and i1 %a, %b       call void @bit(i1 %and)
  %or = or i1 %a, %b         call void @bit(i1 %or)
  %xor = xor i1 %a, %b       call void @bit(i1 %xor)
  %slt = icmp slt i1 %a, %b  call void @bit(i1 %slt)
  ret void
}

define void @keep_promises(i32 %a, i32 %b) #0 {
  %byte = trunc nuw nsw i32 %a to i8
  %real = uitofp nneg i32 %a to float
  %poison = shl i32 %a, %a
  %add = add nuw nsw i32 %a, %b                      call void @show(i32 %add)
  %sub = sub nuw nsw i32 %a, %b                      call void @show(i32 %sub)
  %mul = mul nuw nsw i32 %a, %b                      call void @show(i32 %mul)
  %shl = shl nuw nsw i32 %a, %b                      call void @show(i32 %shl)
  %udiv = udiv exact i32 %mul, %b                    call void @show(i32 %udiv)
  %sdiv = sdiv exact i32 %mul, -8                    call void @show(i32 %sdiv)
  %lshr = lshr exact i32 %a, %b                      call void @show(i32 %lshr)
  %ashr = ashr exact i32 %shl, %b                    call void @show(i32 %ashr)
  %or = or disjoint i32 %a, %b                       call void @show(i32 %or)
  %zext = zext nneg i8 %byte to i32                  call void @show(i32 %zext)
  %back = fptoui float %real to i32                  call void @show(i32 %back)
  %abs = call i32 @llvm.abs.i32(i32 %sdiv, i1 true)  call void @show(i32 %abs)
  %ctlz = call i32 @llvm.ctlz.i32(i32 %a, i1 true)   call void @show(i32 %ctlz)
  %cttz = call i32 @llvm.cttz.i32(i32 %a, i1 true)   call void @show(i32 %cttz)
  %kept = freeze i32 %a                              call void @show(i32 %kept)
  %any = freeze i32 %poison
  %zero = sub i32 %any, %any
  call void @show(i32 %zero)
  %less = icmp ult i32 %b, %a
  %chosen = select i1 %less, i32 %b, i32 %poison
  call void @show(i32 %chosen)
  ret void
}

define void @compute_loosely(double %a, double %b) #0 {
  %more = fcmp nnan ninf ogt double %a, %b
  %add = fadd reassoc nsz double %a, %b              call void @rounded(double %add)
  %sub = fsub nnan ninf double %a, %b                call void @rounded(double %sub)
  %mul = fmul contract double %a, %b                 call void @rounded(double %mul)
  %fused = fadd contract double %mul, %b             call void @rounded(double %fused)
  %div = fdiv arcp double %mul, %a                   call void @rounded(double %div)
  %neg = fneg nsz double %a                          call void @rounded(double %neg)
  %root = call afn double @llvm.sqrt.f64(double %a)  call void @rounded(double %root)
  %max = select fast i1 %more, double %a, double %b  call void @rounded(double %max)
  ret void
}

define internal <3 x i32> @scale(<3 x i32> %lanes, <1 x i32> %factor) #0 {
  %all = shufflevector <1 x i32> %factor, <1 x i32> poison, <3 x i32> zeroinitializer
  %scaled = mul <3 x i32> %lanes, %all
  ret <3 x i32> %scaled
}

define void @use_odd_vectors(i32 %a, i32 %b) #0 {
  %lanes = insertelement <3 x i32> <i32 1, i32 undef, i32 -2>, i32 %a, i32 1
  %factor = bitcast i32 %b to <1 x i32>
  %scaled = call <3 x i32> @scale(<3 x i32> %lanes, <1 x i32> %factor)
  %eight = shufflevector <3 x i32> %scaled, <3 x i32> %lanes,
      <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 1, i32 poison>
  %whole = insertelement <8 x i32> %eight, i32 0, i32 7
  %large = icmp sgt <8 x i32> %whole, splat (i32 2)
  %mask = bitcast <8 x i1> %large to i8
  %word = zext i8 %mask to i32
  call void @show(i32 %word)
  %lane = extractelement <8 x i32> %whole, i32 %b
  call void @show(i32 %lane)
  %last = extractelement <3 x i32> %scaled, i32 2
  call void @show(i32 %last)
  ret void
}

attributes #0 = { noinline nounwind null_pointer_is_valid optnone }
