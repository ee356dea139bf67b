void work();

int has_thrown() {
  try {
    work();
  } catch (...) {
    return 1;
  }
  return 0;
}
