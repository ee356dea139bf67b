; passes: common-gep
%Inner = type { i32, float }
%Outer = type { i64, %Inner, [4 x i32] }

declare void @use(...)

define void @fields_keep_their_types(%Outer* %p, i64 %i) {
  %inner = getelementptr inbounds %Outer, %Outer* %p, i64 %i, i32 1
  %int = getelementptr inbounds %Inner, %Inner* %inner, i64 0, i32 0
  store i32 0, i32* %int
  %float = getelementptr inbounds %Outer, %Outer* %p, i64 %i, i32 1, i32 1
  store float 0.0, float* %float
  ret void
}

define void @one_address_with_two_types(%Outer* %p) {
  %field = getelementptr inbounds %Outer, %Outer* %p, i64 0, i32 1, i32 1
  %bytes = bitcast %Outer* %p to i8*
  %byte = getelementptr inbounds i8, i8* %bytes, i64 12
  call void (...) @use(float* %field, i8* %byte)
  ret void
}

define void @a_zero_gep_is_a_cast(%Outer* %p, [4 x i32]* %array, i64 %i) {
  %first = getelementptr inbounds %Outer, %Outer* %p, i64 0, i32 0
  %start = getelementptr inbounds [4 x i32], [4 x i32]* %array, i64 0, i64 0
  %element = getelementptr inbounds i32, i32* %start, i64 %i
  call void (...) @use(i64* %first, i32* %element)
  ret void
}

define void @a_constant_that_may_trap(i8* %p, i1 %c) {
entry:
  br label %loop
loop:
  %a = getelementptr i8, i8* %p, i64 sdiv (i64 8, i64 ptrtoint (void (...)* @use to i64))
  call void (...) @use(i8* %a)
  br label %loop
}
