//! The code that fills a block. Every choice of details leaves its behaviour defined.

use super::function::Function;

/// What the templates count on, for the start of a function.
pub(super) const PROLOGUE: &str = "  %slot = alloca %pair
  %index = and i32 %a, 3
  %wide = zext i32 %index to i64
";

/// The tables and callees that the templates name. Some are equal, and some only nearly.
pub(super) const SYMBOLS: &str = "
@.table0 = private unnamed_addr constant [4 x i32] [i32 3, i32 1, i32 4, i32 1], align 4
@.table1 = private unnamed_addr constant [4 x i32] [i32 3, i32 1, i32 4, i32 1], align 16
@.table2 = private unnamed_addr constant [4 x i32] [i32 3, i32 1, i32 4, i32 2], align 4
@.table3 = internal constant [4 x i32] [i32 3, i32 1, i32 4, i32 1], align 4
@.table4 = internal constant [4 x i32] [i32 3, i32 1, i32 4, i32 1], align 4
@.table5 = internal unnamed_addr global [4 x i32] [i32 3, i32 1, i32 4, i32 1], align 4

define internal i32 @.callee0(i32 %x) noinline nounwind uwtable {
  %y = mul i32 %x, 3
  ret i32 %y
}
define internal i32 @.callee1(i32 %x) noinline nounwind {
  %y = mul i32 %x, 5
  ret i32 %y
}
define internal i32 @.callee2(i32 %x) nounwind {
  store i32 %x, ptr @.table5
  ret i32 1
}
define internal i32 @.callee3(i32 %x) uwtable {
  call void @maybe_throw(i32 %x)
  ret i32 %x
}";

/// Templates that each end in an `i32`.
const VALUES: &[&str] = &[
    "`add|sub|mul|xor|and|or` i32 `x`, `x`",
    "`add|sub|mul|xor` i32 `x`, `x`; `add|xor` i32 $, `k`",
    "`add|sub|mul|xor|or` i32 `k`, `x`",
    "`shl|lshr|ashr` i32 `x`, `0..32`",
    "`udiv|sdiv|urem|srem` i32 `x`, `1..12`",
    "icmp `eq|ult|slt|uge` i32 `x`, `k`; select i1 $, i32 `x`, i32 `x`",
    "trunc i32 `x` to i8; `zext|sext` i8 $ to i32",
    "call i32 @llvm.`umin|smax|uadd.sat`.i32(i32 `x`, i32 `x`)",
    "or i32 `x`, 16; call i32 @llvm.`ctlz|cttz`.i32(i32 $, i1 `true|false`)",
    "call { i32, i1 } @llvm.`uadd|smul`.with.overflow.i32(i32 `x`, i32 `x`);
     extractvalue { i32, i1 } $, 1; zext i1 $ to i32",
    "insertvalue %pair { i32 5, i32 6 }, i32 `x`, `0|1`; extractvalue %pair $, `0|1`",
    "insertelement <2 x i32> <i32 8, i32 `k`>, i32 `x`, i32 `0|1`;
     shufflevector <2 x i32> $, <2 x i32> <i32 1, i32 2>, <2 x i32> <i32 `0..4`, i32 `0..4`>;
     extractelement <2 x i32> $, i32 `0|1`",
    "`sitofp|uitofp` i32 `x` to float; `fadd|fmul` float $, `0.5|3.0`; bitcast float $ to i32",
    "`|tail |notail `call i32 @.callee`0..3`(i32 `x`)",
    "call i32 @.callee`1|3`(i32 `x`)",
    "getelementptr `inbounds|` [4 x i32], ptr @.table`0..6`, i64 0, i64 %wide; load i32, ptr $",
    "call ptr @opaque_pointer(ptr @.table`3|4`); icmp eq ptr $, @.table`3|4`; zext i1 $ to i32",
    "store i32 `x`, ptr %slot; getelementptr %pair, ptr %slot, i32 0, i32 1; store i32 `x`, ptr $;
     `tail call ptr @opaque_pointer(ptr %p)|call ptr @opaque_pointer(ptr %slot)`; load i32, ptr $",
];

/// Templates that each end in the address of an `i32` behind `%p`.
const ADDRESSES: &[&str] = &[
    "getelementptr `inbounds||inbounds nuw` i32, ptr %p, i64 `0..8`",
    "getelementptr `inbounds|` %row, ptr %p, i64 %wide, i32 2, i32 `0|1`",
    "getelementptr `inbounds|` %row, ptr %p, i32 %index, i32 1, i64 `0|3|%wide`",
    "getelementptr `inbounds|nuw` %row, ptr %p, i64 %wide; getelementptr i8, ptr $, i64 `4|8|24`",
    "getelementptr i8, ptr %p, i64 -400; getelementptr i32, ptr $, i64 %wide;
     getelementptr i8, ptr $, i64 `400|404`",
    "getelementptr inbounds i8, ptr %p, i64 64; sub i64 0, %wide;
     getelementptr inbounds i32, ptr $$, i64 $; getelementptr inbounds i8, ptr $, i64 `-8|8`",
    "shl `nsw|nuw|` i32 %index, `2|3`; getelementptr `inbounds|` i8, ptr %p, i32 $",
    "and i32 `x`, 15; getelementptr `inbounds|` %pair, ptr %p, i32 $, i32 `0|1`",
];

/// Templates in which `opt -O2` computes something else if the promise is made and `%risky` breaks
/// it.
const PROMISES: &[&str] = &[
    "add `?nsw` i32 %risky, 9; icmp sgt i32 $, %risky; zext i1 $ to i32",
    "add `?nuw` i32 %risky, 9; icmp ugt i32 $, %risky; zext i1 $ to i32",
    "shl `?nuw` i32 %risky, 4; lshr i32 $, 4",
    "lshr `?exact` i32 %risky, 2; shl i32 $, 2",
    "or `?disjoint` i32 %risky, 4; xor i32 $, 4",
    "zext `?nneg` i32 %risky to i64; lshr i64 $, 31; trunc i64 $ to i32",
    "trunc `?nuw` i32 %risky to i8; zext i8 $ to i32",
    "icmp `?samesign` slt i32 %risky, 100; zext i1 $ to i32",
    "bitcast i32 %risky to float; fadd `?nnan` float $, 1.0; fcmp uno float $, 0.0;
     zext i1 $ to i32",
    "call `?range(i32 0, 100)` i32 @opaque(i32 %risky); icmp ult i32 $, 100; zext i1 $ to i32",
    "call ptr @spill(i32 %risky); load i32, ptr $`?, !range !{i32 0, i32 100}`;
     icmp ult i32 $, 100; zext i1 $ to i32",
    "inttoptr i32 %risky to ptr; call `?nonnull` ptr @opaque_pointer(ptr $); icmp eq ptr $, null;
     zext i1 $ to i32",
    "getelementptr `?inbounds nuw` i8, ptr %p, i32 %risky; icmp uge ptr $, %p; zext i1 $ to i32",
];

pub(super) fn any(function: &mut Function) {
    match function.dice.below(16) {
        0..8 => {
            let template = function.dice.pick(VALUES);
            function.compute(template);
        }
        8..12 => access(function),
        12 | 13 => {
            let template = function.dice.pick(PROMISES);
            function.compute(template);
            function.observe("$");
        }
        14 if function.dice.one_in(2) => {
            let result = function.invoke("i32 @.callee3(i32 `x`)");
            function.live.push(result);
        }
        _ => function.observe("`x`"),
    }
}

fn access(function: &mut Function) {
    let template = function.dice.pick(ADDRESSES);
    let address = function.emit(template);
    for _ in 0..1 + usize::from(function.dice.one_in(3)) {
        match function.dice.below(8) {
            0..4 => function.compute(&format!("load `||volatile` i32, ptr {address}, align `1|4`")),
            4 => function.compute(&format!(
                "atomicrmw `add|xchg` ptr {address}, i32 `x` `monotonic|seq_cst`"
            )),
            _ => drop(function.emit(&format!("store i32 `x`, ptr {address}"))),
        }
    }
}
