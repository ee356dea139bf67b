#![no_std]
#![no_main]

use core::arch::asm;
use core::fmt::{self, Write};

const WRITE_CHARACTER: u32 = 0x03;
const EXIT: u32 = 0x18;
const EXIT_SUCCESS: usize = 0x20026;
const COPROCESSOR_ACCESS: *mut u32 = 0xE000_ED88 as *mut u32;

#[used]
#[link_section = ".vectors"]
static RESET: extern "C" fn() -> ! = reset;

struct Console;

impl Write for Console {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for byte in text.as_bytes() {
            ask_host(WRITE_CHARACTER, byte as *const u8 as usize);
        }
        Ok(())
    }
}

fn ask_host(request: u32, argument: usize) {
    unsafe { asm!("bkpt #0xab", inout("r0") request => _, in("r1") argument) }
}

#[no_mangle]
extern "C" fn reset() -> ! {
    // Turns the FPU on.
    unsafe { COPROCESSOR_ACCESS.write_volatile(0xF << 20) }
    report();
    loop {
        ask_host(EXIT, EXIT_SUCCESS);
    }
}

#[inline(never)]
fn report() {
    let results = [0, 1, 2, 3].map(work::all);
    let mean = results.iter().sum::<u32>() as f32 / 4.0;
    _ = writeln!(Console, "{results:?} {mean:.3}");
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {
        ask_host(EXIT, 0);
    }
}

