int helper(int);
int api(int x) { return helper(x) + 1; }
