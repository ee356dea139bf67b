define b64 @joined(i1 %c, b64 %x) {
entry:
  %a = alloca b64
  store b64 7, ptr %a
  br i1 %c, label %then, label %done
then:
  store b64 %x, ptr %a
  br label %done
done:
  %r = load b64, ptr %a
  ret b64 %r
}

; A `bitcast` to a byte type is no view of the address: the bytes can go anywhere.
define b64 @address_as_bytes() {
  %a = alloca i32
  store i32 1, ptr %a
  %r = bitcast ptr %a to b64
  ret b64 %r
}
