# Sharing a body does not push a function past the 1,000 parameters that wasm engines accept.
need node nodejs

# A function of 1,000 parameters that differs from its like only in the constant $1.
wide_function() {
  local parameters
  parameters=$(seq --format='i32 %%p%g' --separator=, 1000)
  echo "define internal i32 @wide$1($parameters) minsize optsize noinline {"
  echo "  %s0 = add i32 %p1, $1"
  for step in {1..60}; do
    echo "  %t$step = mul i32 %s$((step - 1)), %p$((step * 16))"
    echo "  %s$step = xor i32 %t$step, %p$((step * 7))"
  done
  echo "  ret i32 %s60"
  echo "}"
}

arguments=$(seq --separator=, 1000 | sed --regexp-extended 's/[0-9]+/i32 %n/g')
cat >input.ll <<END
target triple = "wasm32-unknown-unknown"
$(wide_function 11)
$(wide_function 23)
$(wide_function 37)
define i32 @run(i32 %n) minsize optsize {
  %a = call i32 @wide11($arguments)
  %b = call i32 @wide23($arguments)
  %c = call i32 @wide37($arguments)
  %d = add i32 %a, %b
  %e = add i32 %d, %c
  ret i32 %e
}
END

pareir opt input.ll -Oz -o output.ll
llc -filetype=obj output.ll -o output.o
wasm-ld --no-entry --export=run output.o -o output.wasm
node --eval 'new WebAssembly.Module(require("fs").readFileSync("output.wasm"))'
