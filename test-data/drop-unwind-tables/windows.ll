; Windows needs every table.
target triple = "x86_64-pc-windows-msvc"

define void @quiet() nounwind uwtable {
  ret void
}
