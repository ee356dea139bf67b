
$local = comdat any
$renamed = comdat any
$other = comdat any

@guard = linkonce_odr global i8 0, comdat($other)

define internal dso_local void @local() {
  ret void
}

define linkonce_odr void @other() comdat {
  ret void
}

define void @alias() {
  call void @second()
  ret void
}

define void @second() {
  ret void
}
