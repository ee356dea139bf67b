extern "C" int puts(const char *);

struct Shape {
  virtual int sides() { return 0; }
  virtual void describe() { puts("never called"); }
};

struct Square : Shape {
  int sides() override { return 4; }
  void describe() override { puts("never called either"); }
};

Shape *volatile shapes[] = {new Shape, new Square};

int main() { return shapes[0]->sides() + shapes[1]->sides() != 4; }
