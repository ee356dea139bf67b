#define TWIN(name, seed) \
  unsigned name(volatile unsigned *words, unsigned count) { \
    unsigned sum = seed; \
    while (count--) { \
      sum = sum * 33 + (words[count] ^ words[count / 2]); \
      if (sum & 8) words[count] = sum >> 3; \
      else words[0] += words[1] * words[2] - words[3]; \
    } \
    return sum; \
  }

TWIN(left, 17)
TWIN(right, 91)
