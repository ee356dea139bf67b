// What the C and C++ drivers share.
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

// Unlike `assert`, it survives NDEBUG.
#define REQUIRE(condition) \
  ((condition) ? (void)0 : (printf("line %d: failed: %s\n", __LINE__, #condition), exit(1)))

// Prints an integer expression and its value.
#define SHOW(expression) printf("%s = %lld\n", #expression, (long long)(expression))

// Stands for bulky output.
static inline unsigned long long digest(const void *data, size_t size) {
  unsigned long long hash = size;
  for (size_t i = 0; i < size; i++) hash = hash * 1000003 + ((const unsigned char *)data)[i];
  return hash;
}

static inline uint32_t next_random(uint64_t *state) {
  *state = *state * 6364136223846793005u + 1;
  return (uint32_t)(*state >> 33);
}

// Words, runs, noise and far repeats, so that a compressor needs all its kinds of block.
static inline void fill_with_sample(unsigned char *data, size_t size, uint64_t seed) {
  static const char *const words[] = {"block ", "phi ",   "loop ",  "header ", "load ", "store ",
                                      "index ", "latch ", "field ", "offset ", "the ",  ".\n"};
  for (size_t at = 0; at < size;) {
    uint32_t kind = next_random(&seed) % 100;
    size_t length = 8 + next_random(&seed) % 300;
    if (length > size - at) length = size - at;
    if (kind == 0) {
      memset(data + at, (int)(next_random(&seed) % 256), length);
    } else if (kind < 3) {
      for (size_t i = 0; i < length; i++) data[at + i] = (unsigned char)(next_random(&seed) % 96);
    } else if (kind < 5 && at > length) {
      memcpy(data + at, data + next_random(&seed) % (at - length), length);
    } else {
      const char *word = words[next_random(&seed) % COUNT(words)];
      if (length > strlen(word)) length = strlen(word);
      memcpy(data + at, word, length);
    }
    at += length;
  }
}

// The whole of a file, ended by a zero byte. The caller frees it.
static inline char *read_file(const char *path) {
  FILE *file = fopen(path, "rb");
  REQUIRE(file && fseek(file, 0, SEEK_END) == 0);
  size_t size = (size_t)ftell(file);
  char *text = (char *)calloc(size + 1, 1);
  rewind(file);
  REQUIRE(text && fread(text, 1, size, file) == size);
  fclose(file);
  return text;
}
