# Sharing code between interrupt handlers does not make it larger. A handler that calls nothing saves
# only the registers that it uses, and one that calls saves them all.
# each chip: rv32imc rv32imafc x86-64 avr armv7r
attribute=interrupt
parameters=void
case $chip in
  rv32imc) flags=(--target=riscv32 -march=rv32imc -mabi=ilp32) ;;
  rv32imafc) flags=(--target=riscv32 -march=rv32imafc -mabi=ilp32f) ;;
  x86-64)
    flags=(--target=x86_64-elf -mgeneral-regs-only -mno-red-zone)
    parameters='void *frame'
    ;;
  avr)
    flags=(--target=avr -mmcu=atmega328p)
    attribute=signal
    ;;
  armv7r)
    flags=(--target=armv7r-none-eabi -mfloat-abi=soft)
    attribute='interrupt("IRQ")'
    ;;
esac
handler="__attribute__(($attribute)) void name($parameters)"
does_not_grow code "${flags[@]}" "-DISR(name)=$handler" -Oz -w handlers.c
