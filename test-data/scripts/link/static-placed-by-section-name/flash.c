static volatile unsigned status = 1;

__attribute__((noinline)) static void erase(unsigned page) {
  while (status & page) status += page;
}

// Many callers, so that some are in another partition than `erase` and `status`.
#define CALLER(n) unsigned update##n(unsigned page) { erase(page + n); return status * n; }
CALLER(1) CALLER(2) CALLER(3) CALLER(4) CALLER(5) CALLER(6) CALLER(7) CALLER(8)
