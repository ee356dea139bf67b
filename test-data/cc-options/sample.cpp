// What C lacks: classes, templates, exceptions and constructors of globals. It needs no header.
int other(int);

struct Shape {
  virtual ~Shape();
  virtual int area() const = 0;
};

struct Square : Shape {
  explicit Square(int side) : side(side) {}
  int area() const { return side * side; }
  int side;
};

Square unit(other(1));

template <class Number> __attribute__((noinline)) Number scale(Number value, Number by) {
  return value * by + 1;
}

inline int next_id() {
  static int id = other(0);
  return id++;
}

int measure(const Shape &shape, float by) {
  Square local(next_id());
  int unused;
#ifdef __cpp_exceptions
  try {
    if (shape.area() < 0) throw 3;
  } catch (int code) {
    return other(code);
  }
#endif
  return scale(shape.area(), local.area()) + scale(by, 2.5f);
}
