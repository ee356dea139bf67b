void use(int *);

int f(int *p, int n, int stride) {
  int sum = 0, *q = p + 1;
  use(q);
  for (int i = 0; i < n; i++) {
    use(q);
    if (i & stride) use(q);
    sum += q[i];
  }
  use(q);
  return sum;
}
