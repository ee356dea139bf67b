target triple = "thumbv7em-none-eabi"

define internal float @called(float %x) {
  %again = call float @called(float %x)
  ret float %again
}

define internal void @compared() {
  ret void
}

define internal void @other_features(float %x) "target-features"="+vfp2" {
  ret void
}

define internal coldcc void @cold() {
  ret void
}

define internal void @variadic(...) {
  ret void
}

define i1 @caller(ptr %p) personality ptr @personality {
  call void @other_features(float 1.0)
  call coldcc void @cold()
  call void (...) @variadic()
  call void @compared()
  invoke float @called(float 1.0) to label %done unwind label %pad
pad:
  landingpad { ptr, i32 } cleanup
  br label %done
done:
  %same = icmp eq ptr %p, @compared
  ret i1 %same
}

declare i32 @personality(...)
