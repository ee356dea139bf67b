# In a real browser, the page of 50,000 symbols zooms, searches and sorts, keeps names as text,
# fetches nothing, and draws only what can be seen.
need chromium chromium
need node nodejs
python3 - <<'END'
for file in range(20):
    with open(f"part{file}.c", "w") as source:
        for number in range(file * 2500, (file + 1) * 2500):
            print(f"__attribute__((used)) const char table{number}[{1 + number % 97}] = {{1}};", file=source)
END
cat >'<img src=x onerror=alert(1)>.c' <<'END'
__attribute__((noinline)) int odd(void) __asm__("</script><b>bold</b>&amp;");
int odd(void) { static volatile int state; return state++; }
int main(void) { return odd(); }
END
pareir link --report page.html clang -Oz -flto -fuse-ld=lld ./*.c -o app
node drive.mjs "$PWD/page.html"
