; A loop whose phi has one edge from outside is outlined whole, and its first value is passed in.
; passes: outline<no-cost>
define i32 @sums(ptr %p, i32 %first) {
entry:
  br label %one
one:
  %a = phi i32 [ %first, %entry ], [ %a.next, %one ]
  %a.item = load volatile i32, ptr %p
  %a.next = add nsw i32 %a, %a.item
  %a.more = icmp ult i32 %a.next, 100
  br i1 %a.more, label %one, label %between
between:
  %second = mul i32 %a.next, %a.next
  br label %two
two:
  %b = phi i32 [ %second, %between ], [ %b.next, %two ]
  %b.item = load volatile i32, ptr %p
  %b.next = add i32 %b, %b.item
  %b.more = icmp ult i32 %b.next, 100000
  br i1 %b.more, label %two, label %done
done:
  ret i32 %b.next
}
