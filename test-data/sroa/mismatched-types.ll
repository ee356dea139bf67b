; Loads and stores that disagree about the type or the width of some bytes.
target datalayout = "e-i64:64-i128:128-f80:128-n8:16:32:64-ni:7"

define i64 @join(i32 %low, float %high) {
  %s = alloca { i32, float }, align 8
  %second = getelementptr inbounds { i32, float }, ptr %s, i64 0, i32 1
  store i32 %low, ptr %s
  store float %high, ptr %second
  %v = load i64, ptr %s
  ret i64 %v
}

define i16 @part_of_pointer(ptr %p) {
  %s = alloca ptr
  store ptr %p, ptr %s
  %far = addrspacecast ptr %s to ptr addrspace(1)
  %middle = getelementptr i8, ptr addrspace(1) %far, i64 2
  %v = load i16, ptr addrspace(1) %middle
  ret i16 %v
}

define <4 x i32> @replace_lane(<4 x i32> %all, i32 %one) {
  %s = alloca <4 x i32>
  store <4 x i32> %all, ptr %s
  %lane = getelementptr i32, ptr %s, i64 1
  store i32 %one, ptr %lane
  %v = load <4 x i32>, ptr %s
  ret <4 x i32> %v
}

define <2 x i32> @lanes_stay_apart(i1 %c, i64 %wide, <2 x i32> %lanes) {
entry:
  %s = alloca i64
  store i64 %wide, ptr %s
  br i1 %c, label %other, label %join
other:
  store <2 x i32> %lanes, ptr %s
  br label %join
join:
  %v = load <2 x i32>, ptr %s
  ret <2 x i32> %v
}

define i8 @spare_bits(i1 %bit) {
  %s = alloca i8
  store i1 %bit, ptr %s
  %v = load i8, ptr %s
  ret i8 %v
}

define { i8, [2 x i16] } @aggregates({ i8, [2 x i16] } %all, i16 %one) {
  %s = alloca { i8, [2 x i16] }
  store { i8, [2 x i16] } %all, ptr %s
  %last = getelementptr { i8, [2 x i16] }, ptr %s, i64 0, i32 1, i64 1
  store i16 %one, ptr %last
  %v = load { i8, [2 x i16] }, ptr %s
  ret { i8, [2 x i16] } %v
}

define i64 @out_of_bounds(i32 %x) {
  %s = alloca i32, align 8
  store i32 %x, ptr %s
  %before = getelementptr i8, ptr %s, i64 -4
  store i32 1, ptr %before
  %v = load i64, ptr %s
  ret i64 %v
}

define i32 @atomic(float %x) {
  %s = alloca i32
  store atomic float %x, ptr %s release, align 4
  %v = load atomic i32, ptr %s acquire, align 4
  ret i32 %v
}

define i32 @pointer_in_a_field(i32 %x) {
  %inner = alloca [2 x i32]
  %outer = alloca { i64, ptr }
  %field = getelementptr i8, ptr %outer, i64 8
  store ptr %inner, ptr %field
  %p = load ptr, ptr %field
  store i32 %x, ptr %p
  %v = load i32, ptr %inner
  ret i32 %v
}

define i32 @select_of_fields(i1 %c, i32 %x, i32 %y) {
  %s = alloca [2 x i32]
  %second = getelementptr i32, ptr %s, i64 1
  store i32 %x, ptr %s
  store i32 %y, ptr %second
  %p = select i1 %c, ptr %s, ptr %second
  %v = load i32, ptr %p
  ret i32 %v
}
