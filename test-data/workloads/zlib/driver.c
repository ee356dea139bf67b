// Compresses and restores a sample through each of zlib's interfaces.
#include "driver.h"
#include "zlib.h"

enum { SIZE = 200000, ROOM = 2 * SIZE, DICTIONARY = 4000, RAW = -15, ZLIB = 15, GZIP = 31 };
static unsigned char sample[SIZE], packed[ROOM], restored[ROOM];

// Starts from an empty `restored`, so that an earlier success cannot pass for a new one.
static void require_restored(size_t size) {
  REQUIRE(size == SIZE && memcmp(sample, restored, SIZE) == 0);
  memset(restored, 0, SIZE);
}

static void checksums(void) {
  uLong half = SIZE / 2;
  uLong crc[] = {crc32(0, sample, half), crc32(0, sample + half, half)};
  uLong adler[] = {adler32(1, sample, half), adler32(1, sample + half, half)};
  REQUIRE(crc32_combine(crc[0], crc[1], half) == crc32_z(0, sample, SIZE));
  REQUIRE(adler32_combine(adler[0], adler[1], half) == adler32_z(1, sample, SIZE));
  SHOW(crc32_combine_op(crc[0], crc[1], crc32_combine_gen(half)));
  SHOW(get_crc_table()[77]);
}

static void whole_buffers(void) {
  for (int level = -1; level <= 9; level++) {
    uLongf size = compressBound(SIZE), restored_size = ROOM;
    int status = level < 0 ? compress(packed, &size, sample, SIZE)
                           : compress2(packed, &size, sample, SIZE, level);
    REQUIRE(status == Z_OK && uncompress(restored, &restored_size, packed, size) == Z_OK);
    require_restored(restored_size);
    printf("level %d: %lu %llx\n", level, size, digest(packed, size));
  }
}

static size_t deflate_in_pieces(int format, int strategy) {
  static const int flushes[] = {Z_NO_FLUSH, Z_PARTIAL_FLUSH, Z_SYNC_FLUSH, Z_FULL_FLUSH, Z_BLOCK};
  z_stream stream = {.next_in = sample, .next_out = packed, .avail_out = ROOM}, copy;
  gz_header header = {.name = (Bytef *)"sample", .comment = (Bytef *)"generated", .hcrc = 1};
  REQUIRE(deflateInit2(&stream, 6, Z_DEFLATED, format, 8, strategy) == Z_OK);
  if (format == GZIP) REQUIRE(deflateSetHeader(&stream, &header) == Z_OK);
  if (format == ZLIB) REQUIRE(deflateSetDictionary(&stream, sample, DICTIONARY) == Z_OK);
  SHOW(deflateBound(&stream, SIZE));
  for (int piece = 0; piece < 20; piece++) {
    if (piece == 8) REQUIRE(deflateParams(&stream, 2, strategy) == Z_OK);
    if (piece == 9) REQUIRE(deflateTune(&stream, 8, 16, 64, 32) == Z_OK);
    stream.avail_in = SIZE / 20;
    REQUIRE(deflate(&stream, flushes[piece % COUNT(flushes)]) == Z_OK);
  }
  unsigned pending, window;
  int bits;
  REQUIRE(deflatePending(&stream, &pending, &bits) == Z_OK);
  REQUIRE(deflateGetDictionary(&stream, NULL, &window) == Z_OK);
  REQUIRE(deflateCopy(&copy, &stream) == Z_OK && deflate(&copy, Z_FINISH) == Z_STREAM_END);
  printf("format %d, strategy %d: %u %d %u %llx\n", format, strategy, pending, bits, window,
         digest(packed, copy.total_out));
  REQUIRE(deflateReset(&stream) == Z_OK && deflatePrime(&stream, 3, 5) == Z_OK);
  deflateEnd(&stream);
  deflateEnd(&copy);
  return copy.total_out;
}

static void inflate_in_pieces(int format, size_t size) {
  z_stream stream = {.next_in = packed, .avail_in = size, .next_out = restored}, copy;
  gz_header header = {0};
  REQUIRE(inflateInit2(&stream, format) == Z_OK);
  if (format == GZIP) REQUIRE(inflateGetHeader(&stream, &header) == Z_OK);
  for (int status = Z_OK; status != Z_STREAM_END;) {
    stream.avail_out = 777;
    status = inflate(&stream, Z_NO_FLUSH);
    if (status == Z_NEED_DICT) status = inflateSetDictionary(&stream, sample, DICTIONARY);
    REQUIRE(status >= Z_OK);
  }
  require_restored(stream.total_out);
  unsigned window;
  REQUIRE(inflateCopy(&copy, &stream) == Z_OK && inflateGetDictionary(&copy, NULL, &window) == Z_OK);
  printf("%u %ld %lu %d\n", window, inflateMark(&copy), inflateCodesUsed(&copy),
         inflateSyncPoint(&copy));

  // Start in the middle, and find the next flush point.
  REQUIRE(inflateReset(&copy) == Z_OK && inflatePrime(&copy, -1, 0) == Z_OK);
  copy.next_in = packed + size / 2;
  copy.avail_in = size / 2;
  SHOW(inflateSync(&copy));
  SHOW(copy.avail_in);
  inflateEnd(&copy);
  inflateEnd(&stream);
}

static unsigned no_more_input(void *context, unsigned char **input) { return 0; }

static int append_output(void *size, unsigned char *output, unsigned length) {
  memcpy(restored + *(size_t *)size, output, length);
  *(size_t *)size += length;
  return 0;
}

static void inflate_by_callback(size_t size) {
  static unsigned char window[1 << 15];
  z_stream stream = {.next_in = packed, .avail_in = size};
  size_t restored_size = 0;
  REQUIRE(inflateBackInit(&stream, 15, window) == Z_OK);
  REQUIRE(inflateBack(&stream, no_more_input, NULL, append_output, &restored_size) == Z_STREAM_END);
  require_restored(restored_size);
  inflateBackEnd(&stream);
}

static void damaged_input(void) {
  uLongf size = ROOM;
  REQUIRE(compress(packed, &size, sample, 5000) == Z_OK);
  for (int at = 0; at < 40; at++) {
    uLongf restored_size = ROOM;
    packed[at] ^= 0x55;
    printf("byte %d: %s\n", at, zError(uncompress(restored, &restored_size, packed, size)));
    packed[at] ^= 0x55;
  }
}

static void gzip_file(const char *path) {
  gzFile file = gzopen(path, "wb7");
  REQUIRE(file && gzbuffer(file, 4096) == 0);
  SHOW(gzprintf(file, "%s has %d bytes\n", "the sample", SIZE));
  SHOW(gzputs(file, "second line\n"));
  SHOW(gzputc(file, '#'));
  SHOW(gzwrite(file, sample, SIZE));
  SHOW(gzsetparams(file, 1, Z_FILTERED));
  SHOW(gzseek(file, 1000, SEEK_CUR));
  SHOW(gzfwrite(sample, 10, 10, file));
  SHOW(gzflush(file, Z_SYNC_FLUSH));
  REQUIRE(gzclose(file) == Z_OK);

  char line[80];
  int error;
  REQUIRE(file = gzopen(path, "rb"));
  SHOW(gzdirect(file));
  for (int i = 0; i < 2; i++) fputs(gzgets(file, line, sizeof line), stdout);
  SHOW(gzungetc((gzgetc)(file), file));
  SHOW(gzgetc(file));
  require_restored(gzread(file, restored, SIZE));
  SHOW(gztell(file));
  SHOW(gzoffset(file));
  SHOW(gzrewind(file));
  SHOW(gzseek(file, SIZE, SEEK_SET));
  SHOW(gzfread(restored, 1, SIZE, file));
  SHOW(gzeof(file));
  printf("error: '%s'\n", gzerror(file, &error));
  gzclearerr(file);
  REQUIRE(gzclose(file) == Z_OK);
}

int main(int argc, char **argv) {
  REQUIRE(argc == 2);
  printf("zlib %s %lx\n", zlibVersion(), zlibCompileFlags());
  fill_with_sample(sample, SIZE, 1);
  checksums();
  whole_buffers();
  for (int strategy = Z_DEFAULT_STRATEGY; strategy <= Z_FIXED; strategy++) {
    inflate_in_pieces(ZLIB, deflate_in_pieces(ZLIB, strategy));
    inflate_in_pieces(GZIP, deflate_in_pieces(GZIP, strategy));
    inflate_by_callback(deflate_in_pieces(RAW, strategy));
  }
  damaged_input();
  gzip_file(argv[1]);
}
