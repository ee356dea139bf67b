int helper(int x) { return x * 3; }
int api(int x) { return helper(x) + 1; }
