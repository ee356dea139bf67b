use std::hint::black_box;

macro_rules! parser {
    ($name:ident, $limit:expr) => {
        #[inline(never)]
        fn $name(text: &str) -> u32 {
            let mut sum = 0u32;
            for word in text.split(',') {
                sum = sum.wrapping_mul(31).wrapping_add(check(word.len(), $limit));
            }
            black_box(sum)
        }
    };
}

#[inline(never)]
fn check(length: usize, limit: usize) -> u32 {
    assert!(length < limit, "too long");
    length as u32
}

parser!(parse_users, 100);
parser!(parse_orders, 3);

fn main() {
    let text = black_box("a,bcdefg");
    println!("{}", parse_users(text));
    println!("{}", parse_orders(text));
}
