; Landing pads and funclets.
@type = external constant ptr

declare i32 @personality(...)
declare i32 @__CxxFrameHandler3(...)
declare i32 @work()

define i32 @itanium() personality ptr @personality {
  %v = invoke i32 @work() cold to label %ok unwind label %pad
ok:
  ret i32 %v
pad:
  %caught = landingpad { ptr, i32 } cleanup catch ptr @type catch ptr null filter [1 x ptr] [ptr @type]
  resume { ptr, i32 } %caught
}

define void @windows() personality ptr @__CxxFrameHandler3 {
  invoke i32 @work() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind label %cleanup
handler:
  %catch = catchpad within %switch [ptr @type, i32 0, ptr null]
  call i32 @work() [ "funclet"(token %catch) ]
  catchret from %catch to label %done
cleanup:
  %pad = cleanuppad within none []
  cleanupret from %pad unwind to caller
done:
  ret void
}
