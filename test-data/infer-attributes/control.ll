target triple = "x86_64-unknown-linux-gnu"

define internal void @leaf() {
  ret void
}

define internal void @cleans_up() personality ptr @personality {
  invoke void @leaf() to label %done unwind label %pad
pad:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
done:
  ret void
}

define internal void @resumes({ ptr, i32 } %exception) personality ptr @personality {
  resume { ptr, i32 } %exception
}

define internal void @loops(i1 %again) mustprogress {
  br label %loop
loop:
  br i1 %again, label %loop, label %done
done:
  ret void
}

define internal void @fatal() {
  call void @abort()
  ret void
}

define internal void @always_fatal() {
  call void @fatal()
  ret void
}

define internal void @sometimes_fatal(i1 %fails) {
  br i1 %fails, label %failure, label %done
failure:
  call void @fatal()
  br label %done
unreached:
  call void @fatal()
  br label %done
done:
  ret void
}

define internal void @survives() personality ptr @personality {
  invoke void @fatal() to label %done unwind label %pad
pad:
  landingpad { ptr, i32 } catch ptr null
  br label %done
done:
  ret void
}

define internal void @may_be_called_back() {
  call void @promises_much()
  ret void
}

define internal void @volatile(ptr %p) {
  store volatile i8 0, ptr %p
  ret void
}

define internal void @atomic(ptr %p) {
  load atomic i8, ptr %p acquire, align 1
  ret void
}

define internal void @bundled(ptr %p) {
  call void @leaf() [ "deopt"(ptr %p) ]
  ret void
}

define internal void @indirect(ptr %callee) {
  call void %callee()
  ret void
}

define internal void @assumes(ptr %p) {
  call void @llvm.assume(i1 true) [ "nonnull"(ptr %p) ]
  ret void
}

declare void @abort() noreturn
declare void @promises_much() nocallback norecurse nounwind memory(read)
declare i32 @personality(...)
declare void @llvm.assume(i1)
