pub mod work {
    use core::ptr::{read_volatile, write_volatile};

    macro_rules! stir {
        ($cells:ident, $($index:literal)*) => {$(unsafe {
            let mixed = read_volatile(&$cells[$index]).wrapping_mul(37 + $index) ^ 0x5bd1_e995;
            write_volatile(&mut $cells[($index + 3) % 8], mixed.rotate_left(5 + $index));
        })*};
    }

    #[inline(never)]
    pub fn erase(cells: &mut [u32; 8], value: u32) -> u32 {
        stir!(cells, 0 1 2 3 4 5 6 7);
        value + 1
    }

    #[inline(never)]
    pub fn write(cells: &mut [u32; 8], value: u32) -> u32 {
        stir!(cells, 5 0 1 2 3 4 5 6 7);
        value * value
    }

    #[inline(never)]
    pub fn lock(cells: &mut [u32; 8], value: u32) -> u32 {
        stir!(cells, 2 7 0 1 2 3 4 5 6 7 1);
        (value << 3) + 1
    }

    pub fn all(value: u32) -> u32 {
        let cells = &mut [value; 8];
        let value = core::hint::black_box(value);
        erase(cells, value) + write(cells, value) + lock(cells, value)
    }
}
