// An interpreter whose small functions all take one pointer, and have many callers.
int printf(const char *, ...);

#ifndef HOT
#define HOT
#endif
#define FUNCTION __attribute__((noinline)) static

struct machine { long stack[64], variables[8]; unsigned top, steps; };

FUNCTION void push(struct machine *m, long value) { m->stack[m->top++ % 64] = value; m->steps++; }
FUNCTION long pop(struct machine *m) { m->steps++; return m->stack[--m->top % 64]; }
FUNCTION void duplicate(struct machine *m) { long top = pop(m); push(m, top); push(m, top); }
FUNCTION void add(struct machine *m) { long right = pop(m); push(m, (pop(m) + right) % 100003); }
FUNCTION void multiply(struct machine *m) { long right = pop(m); push(m, pop(m) % 999 * (right % 99)); }
FUNCTION void store(struct machine *m, int index) { m->variables[index % 8] = pop(m); }
FUNCTION void load(struct machine *m, int index) { push(m, m->variables[index % 8]); }
FUNCTION void square(struct machine *m) { duplicate(m); multiply(m); }

FUNCTION void polynomial(struct machine *m, int degree) {
  store(m, 0);
  push(m, 1);
  for (int power = 0; power < degree; power++) { load(m, 0); multiply(m); push(m, power); add(m); }
}

HOT FUNCTION void run(struct machine *m, const char *program) {
  for (; *program; program++) {
    switch (*program) {
      case '+': add(m); break;
      case '*': multiply(m); break;
      case 'd': duplicate(m); break;
      case 's': square(m); store(m, 1); load(m, 1); break;
      case 'p': polynomial(m, pop(m) % 5); break;
      case 'x': store(m, 2); store(m, 3); load(m, 2); load(m, 3); break;
      case 'h': square(m); store(m, 4); square(m); load(m, 4); add(m); break;
      case '.': printf("%ld after %u steps\n", pop(m), m->steps); break;
      default: push(m, *program - '0');
    }
  }
}

int main(int count, char **arguments) {
  static struct machine machines[2];
  run(&machines[count % 2], count > 1 ? arguments[1] : "34h.72x+s.9d*4p.");
  run(&machines[0], "56*d+3p.");
}
