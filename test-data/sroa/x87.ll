; An x87 register makes a signaling NaN quiet, so an integer must not travel as a float.
target datalayout = "e-m:e-p:32:32-p270:32:32-p271:32:32-p272:64:64-i128:128-f64:32:64-f80:32-n8:16:32-S128"
target triple = "i386-unknown-linux-gnu"

define i32 @float_or_integer(i1 %is_float, float %f, i32 %i) {
entry:
  %u = alloca float, align 4
  br i1 %is_float, label %float, label %integer
float:
  store float %f, ptr %u, align 4
  br label %done
integer:
  store i32 %i, ptr %u, align 4
  br label %done
done:
  %v = load i32, ptr %u, align 4
  ret i32 %v
}
