@defined = global i32 0, align 2
@weak = extern_weak global i32

define i32 @less_aligned_variable(i1 %c) {
  %x = alloca i32, align 4
  store i32 1, ptr %x
  %p = select i1 %c, ptr %x, ptr @defined
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

define i32 @weak_variable(i1 %c) {
  %x = alloca i32, align 4
  store i32 1, ptr %x
  %p = select i1 %c, ptr %x, ptr @weak
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

define i32 @dereferenceable(i1 %c, ptr dereferenceable(4) %q) {
  %x = alloca i32, align 4
  store i32 1, ptr %x
  %p = select i1 %c, ptr %x, ptr %q
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

define i32 @too_short(i1 %c, ptr dereferenceable(2) %q) {
  %x = alloca i32, align 4
  store i32 1, ptr %x
  %p = select i1 %c, ptr %x, ptr %q
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

define i32 @sanitized(i1 %c) sanitize_thread {
  %x = alloca i32, align 4
  store i32 1, ptr %x
  %p = select i1 %c, ptr %x, ptr @defined
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

define i32 @repeated_edges(i32 %k, ptr %q) {
entry:
  %x = alloca i32, align 4
  store i32 1, ptr %x
  switch i32 %k, label %other [ i32 0, label %join
                                i32 1, label %join ]
other:
  br label %join
join:
  %p = phi ptr [ %x, %entry ], [ %x, %entry ], [ %q, %other ]
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

define i32 @written_between(i32 %k, ptr %q) {
entry:
  %x = alloca i32, align 4
  store i32 1, ptr %x
  switch i32 %k, label %other [ i32 0, label %join
                                i32 1, label %join ]
other:
  br label %join
join:
  %p = phi ptr [ %x, %entry ], [ %x, %entry ], [ %q, %other ]
  store i32 2, ptr %q
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

define i32 @two_types(i32 %k, ptr %q) {
entry:
  %x = alloca i32, align 4
  store i32 1, ptr %x
  switch i32 %k, label %other [ i32 0, label %join
                                i32 1, label %join ]
other:
  br label %join
join:
  %p = phi ptr [ %x, %entry ], [ %x, %entry ], [ %q, %other ]
  %f = load float, ptr %p
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

define i32 @invoked(i32 %k, ptr %q) personality ptr @write {
entry:
  %x = alloca i32, align 4
  store i32 1, ptr %x
  switch i32 %k, label %other [ i32 0, label %join
                                i32 1, label %join ]
other:
  invoke void @write() to label %join unwind label %pad
join:
  %p = phi ptr [ %x, %entry ], [ %x, %entry ], [ %q, %other ]
  %v = load i32, ptr %p, align 4
  ret i32 %v
pad:
  %caught = landingpad i32 cleanup
  ret i32 0
}

declare void @write()
