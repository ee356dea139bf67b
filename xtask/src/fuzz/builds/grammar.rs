//! The statements that programs are made of. `$name` stands for one choice of that rule, and `@`
//! for a suffix that keeps apart the symbols of programs that are linked together.
//!
//! No choice has undefined behaviour. Floating-point results are small and exact, so that they do
//! not depend on when the x87 rounds or on whether a product is fused with a sum.

/// A set of alternatives, by name.
pub(super) type Rule = (&'static str, &'static [&'static str]);

/// The integer variables, for `$word`. The first few are a function's parameters.
pub(super) const WORDS: [&str; 5] = ["a", "b", "c", "d", "e"];

/// The rules that are the same in all copies of a piece of code.
pub(super) const STRUCTURE: &[Rule] = &[
    ("wide", &["v", "w"]),
    ("vector", &["q", "r"]),
    ("cell", &["p[$index]", "p[$index]", "p[$index]", "p[$word & 15]"]),
    ("operator", &["+", "-", "^", "*", "+", "^", "|"]),
    ("update", &["+=", "-=", "^="]),
    ("comparison", &["<", ">", "<=", "!="]),
    (
        "condition",
        &["$word & $small", "($word & 15) $comparison $small", "$cell $comparison $word"],
    ),
    (
        "value",
        &[
            "$word",
            "$cell",
            "($word $operator $cell)",
            "($word $operator $word)",
            "($word * $number + $word)",
            "($word >> $shift)",
            "($cell $operator $number)",
        ],
    ),
];

/// The rules in which one copy may differ from the next.
pub(super) const OPERANDS: &[Rule] = &[
    ("number", &["3u", "31u", "33u", "77u", "255u", "1000u", "4097u", "65599u", "0x9e3779b9u"]),
    ("small", &["1", "2", "3", "5", "6", "7", "9", "12"]),
    ("index", &["0", "1", "2", "3", "4", "5", "6", "7", "8", "9", "11", "15", "40"]),
    ("shift", &["1", "3", "5", "7", "8", "13", "16", "31"]),
    ("wide_shift", &["1", "3", "5", "9", "17", "32", "33", "47", "63"]),
    ("power", &["2", "4", "8", "16", "32", "256", "4096"]),
    ("divisor", &["2", "3", "7", "8", "10", "16", "60", "1000"]),
    ("length", &["2", "3", "4", "6", "8", "12", "16", "24", "32"]),
    ("long_length", &["16", "24", "40", "64", "100"]),
    ("lane", &["0", "1", "2", "3"]),
    ("fraction", &["0.25f", "0.5f", "1.5f", "2.0f", "3.25f"]),
    ("global", &["gold@", "iron@", "salt@", "wool@"]),
    ("table", &["primes@", "squares@", "cubes@"]),
    ("text", &["\"north-east\"", "\"south-west\"", "\"up and down\"", "\"north-west\""]),
    ("helper", &["twist@", "fold@", "stir@"]),
    ("external", &["outside0", "outside1", "outside2", "outside3"]),
    ("error", &["Small@", "Large@", "Odd@"]),
    ("shape", &["Square@", "Circle@"]),
];

/// What a kind of statement asks of the build.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Need {
    Nothing,
    FloatingPoint,
    /// Floating-point arguments and results, which x86-64 passes only in SSE registers.
    FloatingPointCalls,
    Int128,
    Atomics,
    Cxx,
    Exceptions,
    /// `setjmp` and `longjmp`. WASI lacks them, and they skip destructors and stack segments.
    LongJumps,
    /// LLVM cannot give one a split stack.
    VariadicFunctions,
    GuaranteedTailCalls,
}

/// Statements of one kind. A program uses only a few kinds, so that a library call that one of them
/// needs anyway does not hide the same call where pareir adds it.
pub(super) struct Topic {
    pub(super) need: Need,
    /// `$block` stands for a few more statements.
    pub(super) statements: &'static [&'static str],
}

/// Part of every program.
pub(super) const ARITHMETIC: &[&str] = &[
    "$word $update $value;",
    "$word = $word * $number + $value;",
    "$word = ($word ^ $cell) * $number + ($word >> $shift);",
    "$cell $update $value;",
    "p[$index] = $value;",
    "p[$index] = $number;",
];

/// What a driver does to a device's registers: short statements that need no variable.
pub(super) const REGISTER_WRITE: &str = "  p[$index] = $number;\n";
pub(super) const REGISTER_UPDATES: &[&str] =
    &["  p[$index] = p[$index];\n", "  p[$index] $update $small;\n", "  p[$index] |= $power;\n"];

pub(super) const TOPICS: &[Topic] = &[
    Topic {
        need: Need::Nothing,
        statements: &[
            "if ($condition) { $block }",
            "if ($condition) { $block } else { $block }",
            "$word += $condition ? $value : $number;",
            "if (($word & 15) == $small) return $value;",
        ],
    },
    Topic {
        need: Need::Nothing,
        statements: &[
            "for (u32 i = $word & 7; i; i--) { $word $update p[i]; $block }",
            "for (u32 i = 0; i < $small; i++) { $word = $word * $number + p[i]; p[i] ^= $value; }",
            "{ u32 i = $word & 3; do $word = ($word ^ p[i]) * $number + $value; while (i--); }",
        ],
    },
    Topic {
        need: Need::Nothing,
        statements: &[
            "switch ($word & 7) { case 0: $block case 1: $word++; break; case 2: $cell ^= $number; break; case 4: $word -= $cell; break; case 5: $cell = $word; }",
            "switch ($word & 7) { case 0: a += $number; break; case 1: a += $number; break; case 2: a += $small; break; case 3: a += $number; break; default: a += 4; }",
        ],
    },
    Topic {
        need: Need::Nothing,
        statements: &[
            "$global $update $value;",
            "$word $update $global;",
            "$word += $table[$word & 7];",
            "$word ^= (u8)$text[$word & 7];",
        ],
    },
    Topic {
        need: Need::Nothing,
        statements: &[
            "$word $update $helper($value);",
            "$cell = $helper($word);",
            "$word $update $external($value);",
            "$word += hook@($word);",
        ],
    },
    Topic {
        need: Need::Nothing,
        statements: &[
            "__builtin_memcpy(bytes@ + ($word & 15), (const void *)p, $length);",
            "__builtin_memcpy((void *)(p + $index), bytes@, $length);",
            "__builtin_memset(bytes@ + $index, $small, $length);",
            "__builtin_memmove(bytes@ + ($word & 7), bytes@, $length);",
        ],
    },
    Topic {
        need: Need::Nothing,
        statements: &[
            "$wide = ($wide << $wide_shift) + $word; $word += (word)($wide >> 32);",
            "$wide ^= $wide >> $wide_shift; $word ^= (word)$wide;",
            "$wide += (u64)((i64)$wide >> $wide_shift); $cell += (word)$wide;",
            "$wide += (u64)((i64)$wide / $power); $word += (word)$wide;",
            "$wide += $wide % $power + $word; $word ^= (word)($wide / $power);",
        ],
    },
    Topic {
        need: Need::Nothing,
        statements: &[
            "$word += $value / $divisor;",
            "$word ^= (u32)((int)$word % $divisor);",
            "$word += $word / ($cell | 1);",
            "$wide += $wide * $number / $divisor; $word += (word)$wide;",
        ],
    },
    Topic {
        need: Need::Nothing,
        statements: &[
            "$word += __builtin_popcount($word) + __builtin_clz($word | 1);",
            "$word ^= __builtin_bswap32($value);",
            "$word += __builtin_rotateleft32($word, $shift);",
            "{ u32 sum; $word += __builtin_add_overflow((u32)$word, $number, &sum); $cell ^= sum; }",
            "$word += (signed char)$word * (short)$cell;",
        ],
    },
    Topic {
        need: Need::Nothing,
        statements: &[
            "{ word local[4] = {$word, $cell, $number, $word}; scramble@(local); $word += local[$word & 3]; }",
            "{ u8 local[100]; __builtin_memcpy(local, (const void *)p, $long_length); $word += local[$word & 15]; }",
            "{ struct Pair@ pair = split@($word, $number); $word += pair.low; $word ^= pair.high; }",
            "flags@.mode = $word; flags@.count += $small; $word += flags@.count;",
        ],
    },
    Topic {
        need: Need::Nothing,
        statements: &[
            "$vector += (u32)$word; $vector ^= $vector >> $shift;",
            "$vector[$lane] = $value; $word += $vector[$lane];",
            "$vector = __builtin_shufflevector(q, r, $lane, 5, $lane, 6) + $number;",
            "$vector += *(unaligned_lanes *)(p + $index); $word ^= $vector[$word & 3];",
            "*(unaligned_lanes *)(p + $index) ^= $vector;",
        ],
    },
    Topic {
        need: Need::FloatingPoint,
        statements: &[
            "x = (int)($value & 255) * (real)$fraction + $fraction;",
            "x = (int)($word & 255) * (real)$fraction - $fraction; y = x * $fraction + (int)($cell & 63);",
            "y = x * $fraction + (int)($word & 63);",
            "$word += (int)(y * $small);",
            "$word += x $comparison y;",
            "level@ = y - x;",
        ],
    },
    Topic {
        need: Need::FloatingPointCalls,
        statements: &[
            "y = blend@((int)($word & 255), $fraction); $word += (int)y;",
            "x = (int)($word & 63); $cell += (int)blend@(x, x / $power);",
        ],
    },
    Topic {
        need: Need::Int128,
        statements: &[
            "$wide += (u64)((((u128)v << 64 | w) << $wide_shift) >> 64); $word += (word)$wide;",
            "$wide ^= (u64)((__int128)((u128)w << 64 | v) / $power); $word ^= (word)$wide;",
            "$word += (word)((u128)$wide * $wide >> $wide_shift);",
        ],
    },
    Topic {
        need: Need::Atomics,
        statements: &[
            "$word += __atomic_fetch_add(&$global, $small, __ATOMIC_SEQ_CST);",
            "__atomic_store_n(&$global, $value, __ATOMIC_RELEASE);",
        ],
    },
    Topic {
        need: Need::Cxx,
        statements: &[
            "{ Guard@ guard{p + $index, $number}; $block }",
            "{ $shape shape; $word += measure@(shape, $value); }",
            "$word += apply@([&](word n) { return n * $number + $word; }, $cell);",
        ],
    },
    Topic {
        need: Need::Exceptions,
        statements: &[
            "try { $block raise@($word); } catch ($error &error) { $word += error.code; }",
            "try { raise@($cell); $block } catch ($error &) { $block } catch (...) { $cell ^= $number; }",
            "{ Guard@ guard{p + $index, $word}; $block raise@($word); }",
            "if (($word & 7) == $small) throw $error{$word};",
        ],
    },
];

/// Ends a run of repeated code: no optimizer moves it, and no outliner shares it.
pub(super) const BARRIER: &str = "  __asm__ volatile(\"\");\n";

/// What functions return. The longer ones keep many values alive across the code before them.
pub(super) const RESULTS: &[&str] = &[
    "$word",
    "a $operator c",
    "b $operator e",
    "a * b + c * d + e",
    "(a + b) * (c | 1) ^ (d - e)",
    "(a $operator b) + (c $operator d) * e",
    "$helper(a + $word)",
];
