; Only @quiet loses its table.
target triple = "x86_64-unknown-linux-gnu"

define void @quiet() #0 {
  ret void
}

define void @may.throw() uwtable {
  ret void
}

define void @hands.off() #0 noinline optnone {
  ret void
}

attributes #0 = { nounwind uwtable "frame-pointer"="none" }
