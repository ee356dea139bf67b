; Debug nodes whose records have no fixed length. `cargo xtask difftest --only bitcode` judges them.
source_filename = "rare-nodes.ll"

!nodes = !{!0, !1, !2, !3, !4, !5, !6}

!0 = !DIFixedPointType(name: "binary", size: 32, align: 32, encoding: DW_ATE_signed_fixed, kind: Binary, factor: -4)
!1 = !DIFixedPointType(name: "decimal", size: 16, encoding: DW_ATE_unsigned_fixed, kind: Decimal, factor: 2)
!2 = !DIFixedPointType(name: "signed", size: 32, encoding: DW_ATE_signed_fixed, kind: Rational, numerator: -1234, denominator: -128)
!3 = !DIFixedPointType(name: "wide", size: 32, encoding: DW_ATE_unsigned_fixed, kind: Rational, numerator: 7, denominator: 340282366920938463463374607431768211457)
!4 = !GenericDINode(tag: DW_TAG_entry_point)
!5 = distinct !GenericDINode(tag: 3, header: "itself and a later node", operands: {!5, null, !6, !"text", i32 1})
!6 = !GenericDINode(operands: {!0, !{}}, tag: DW_TAG_label)
