; Each pair stays apart: a callee that the call needs to know, `noundef` under the memory
; sanitizer, and a collector. A different buffer size keeps the pairs from each other.
; passes: outline<no-cost>
declare hidden void @effect(ptr)
declare hidden void @new(ptr) nobuiltin
declare hidden void @new_array(ptr) nobuiltin
declare hidden void @pure(ptr) speculatable
declare hidden void @also_pure(ptr) speculatable
declare hidden void @streaming(ptr) "aarch64_pstate_sm_enabled"
declare hidden void @forbidden(ptr) "dontcall-error"

define void @builtin_1(ptr %p) "stack-protector-buffer-size"="0" {
  call void @new(ptr %p) builtin
  call void @new(ptr %p) builtin
  unreachable
}

define void @builtin_2(ptr %p) "stack-protector-buffer-size"="0" {
  call void @new_array(ptr %p) builtin
  call void @new_array(ptr %p) builtin
  unreachable
}

define void @speculatable_1(ptr %p) "stack-protector-buffer-size"="1" {
  call void @pure(ptr %p) speculatable
  call void @pure(ptr %p) speculatable
  unreachable
}

define void @speculatable_2(ptr %p) "stack-protector-buffer-size"="1" {
  call void @also_pure(ptr %p) speculatable
  call void @also_pure(ptr %p) speculatable
  unreachable
}

define void @streaming_1(ptr %p) "stack-protector-buffer-size"="2" {
  call void @streaming(ptr %p)
  call void @streaming(ptr %p)
  unreachable
}

define void @streaming_2(ptr %p) "stack-protector-buffer-size"="2" {
  call void @effect(ptr %p)
  call void @effect(ptr %p)
  unreachable
}

define void @forbidden_1(ptr %p) "stack-protector-buffer-size"="3" {
  call void @forbidden(ptr %p)
  call void @forbidden(ptr %p)
  unreachable
}

define void @forbidden_2(ptr %p) "stack-protector-buffer-size"="3" {
  call void @effect(ptr %p)
  call void @effect(ptr %p)
  unreachable
}

define void @noundef_1(ptr %p) sanitize_memory "stack-protector-buffer-size"="4" {
  call void @effect(ptr noundef %p)
  call void @effect(ptr noundef %p)
  unreachable
}

define void @noundef_2(ptr %p) sanitize_memory "stack-protector-buffer-size"="4" {
  call void @effect(ptr %p)
  call void @effect(ptr %p)
  unreachable
}

define void @collected_1(ptr %p) "stack-protector-buffer-size"="5" gc "statepoint-example" {
  call void @effect(ptr %p)
  call void @effect(ptr %p)
  unreachable
}

define void @collected_2(ptr %p) "stack-protector-buffer-size"="5" gc "statepoint-example" {
  call void @effect(ptr %p)
  call void @effect(ptr %p)
  unreachable
}
