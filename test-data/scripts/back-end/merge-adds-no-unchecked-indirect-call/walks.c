int north(int), south(int), west(int);
#define WALK(name, step) \
  int name(volatile int *map, int n) { \
    for (int i = 0; i < n; i++) map[i] = map[i + 1] * 3 + map[i + 2] / (n - i); \
    map[3] = step(map[0]); \
    map[4] = map[5] ^ map[6]; \
    map[7] += map[8] * n; \
    return map[1] + map[2]; \
  }
WALK(go_north, north)
WALK(go_south, south)
WALK(go_west, west)
