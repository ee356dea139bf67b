// Compresses and restores a sample with each of zstd's match finders and interfaces.
#define ZSTD_STATIC_LINKING_ONLY
#define ZSTD_DISABLE_DEPRECATE_WARNINGS
#include "driver.h"
#include "zstd.h"

enum { SIZE = 400000, ROOM = 2 * SIZE, SMALL = 5000, DICTIONARY = 4000 };
static unsigned char sample[SIZE], dictionary[DICTIONARY], packed[ROOM], restored[ROOM];
static ZSTD_CCtx *compressor;
static ZSTD_DCtx *decompressor;

static size_t ok(size_t result) {
  if (!ZSTD_isError(result)) return result;
  printf("failed: %s\n", ZSTD_getErrorName(result));
  exit(1);
}

static void set(ZSTD_cParameter parameter, int value) {
  int stored;
  ok(ZSTD_CCtx_setParameter(compressor, parameter, value));
  ok(ZSTD_CCtx_getParameter(compressor, parameter, &stored));
}

static void reset(void) {
  ok(ZSTD_CCtx_reset(compressor, ZSTD_reset_session_and_parameters));
  ok(ZSTD_DCtx_reset(decompressor, ZSTD_reset_session_and_parameters));
}

// Prints a digest of the frame in `packed`, which must hold the first `size` bytes of the sample.
static void check_frame(const char *label, size_t packed_size, size_t size) {
  // newlib's printf has no `%zu`.
  printf("%s: %d %llx\n", label, (int)ok(packed_size), digest(packed, ok(packed_size)));
  memset(restored, 0, size);
  REQUIRE(ok(ZSTD_decompressDCtx(decompressor, restored, ROOM, packed, packed_size)) == size);
  REQUIRE(memcmp(sample, restored, size) == 0);
  reset();
}

static void round_trip(const char *label, size_t size) {
  check_frame(label, ZSTD_compress2(compressor, packed, ROOM, sample, size), size);
}

enum DictionaryUse { NO_DICTIONARY, PREFIX, ATTACHED, COPIED, DEDICATED_SEARCH, DICTIONARY_USES };

static void use_dictionary(enum DictionaryUse use) {
  if (use == NO_DICTIONARY) return;
  if (use == PREFIX) {
    ok(ZSTD_CCtx_refPrefix(compressor, dictionary, DICTIONARY));
    ok(ZSTD_DCtx_refPrefix(decompressor, dictionary, DICTIONARY));
    return;
  }
  set(ZSTD_c_forceAttachDict, use == COPIED ? ZSTD_dictForceCopy : ZSTD_dictForceAttach);
  set(ZSTD_c_enableDedicatedDictSearch, use == DEDICATED_SEARCH);
  ok(ZSTD_CCtx_loadDictionary(compressor, dictionary, DICTIONARY));
  ok(ZSTD_DCtx_loadDictionary(decompressor, dictionary, DICTIONARY));
}

// zstd has a separate function for nearly every combination of these. Row size 3 means no rows.
static void match_finders(void) {
  for (int strategy = ZSTD_fast; strategy <= ZSTD_btultra2; strategy++) {
    int last_row_log = strategy >= ZSTD_greedy && strategy <= ZSTD_lazy2 ? 6 : 3;
    for (int use = 0; use < DICTIONARY_USES; use++)
      for (int min_match = 3; min_match <= 7; min_match++)
        for (int row_log = 3; row_log <= last_row_log; row_log++) {
          set(ZSTD_c_strategy, strategy);
          set(ZSTD_c_minMatch, min_match);
          set(ZSTD_c_searchLog, row_log);
          set(ZSTD_c_useRowMatchFinder, row_log > 3 ? ZSTD_ps_enable : ZSTD_ps_disable);
          use_dictionary(use);
          round_trip("match finder", SMALL);
        }
  }
}

static void levels_and_block_shapes(void) {
  static const int levels[] = {-5, 1, 3, 5, 8};
  for (size_t i = 0; i < COUNT(levels); i++)
    check_frame("level", ZSTD_compress(packed, ROOM, sample, SIZE, levels[i]), SIZE);
  for (size_t size = 0; size < 3000; size = size * 2 + 1) round_trip("tiny", size);
  set(ZSTD_c_compressionLevel, 18);
  set(ZSTD_c_enableLongDistanceMatching, ZSTD_ps_enable);
  round_trip("split blocks", SIZE / 3);
  set(ZSTD_c_enableLongDistanceMatching, ZSTD_ps_enable);
  set(ZSTD_c_checksumFlag, 1);
  round_trip("long distance", SIZE);
  set(ZSTD_c_targetCBlockSize, 1500);
  round_trip("small blocks", SIZE);
  set(ZSTD_c_literalCompressionMode, ZSTD_ps_disable);
  round_trip("raw literals", SIZE);
  ok(ZSTD_DCtx_setParameter(decompressor, ZSTD_d_disableHuffmanAssembly, 1));
  round_trip("plain Huffman loop", SIZE);
}

static size_t stream_in(void) {
  ZSTD_outBuffer output = {packed, ROOM, 0};
  ok(ZSTD_initCStream(compressor, 4));
  set(ZSTD_c_windowLog, 14);
  set(ZSTD_c_checksumFlag, 1);
  for (int piece = 0; piece < 40; piece++) {
    ZSTD_inBuffer input = {sample + piece * (SIZE / 40), SIZE / 40, 0};
    while (input.pos < input.size) ok(ZSTD_compressStream(compressor, &output, &input));
    if (piece % 7 == 0) ok(ZSTD_flushStream(compressor, &output));
  }
  SHOW(ZSTD_getFrameProgression(compressor).consumed);
  REQUIRE(ok(ZSTD_endStream(compressor, &output)) == 0);
  return output.pos;
}

static void stream_out(size_t size) {
  ZSTD_inBuffer input = {packed, 0, 0};
  ZSTD_outBuffer output = {memset(restored, 0, SIZE), ROOM, 0};
  ok(ZSTD_initDStream(decompressor));
  while (input.pos < size) {
    input.size = input.pos + 333 < size ? input.pos + 333 : size;
    ok(ZSTD_decompressStream(decompressor, &output, &input));
  }
  REQUIRE(output.pos == SIZE && memcmp(sample, restored, SIZE) == 0);
  SHOW(ZSTD_getFrameContentSize(packed, size));
  SHOW(ZSTD_findFrameCompressedSize(packed, size));
  SHOW(ZSTD_findDecompressedSize(packed, size));
  SHOW(ZSTD_decompressBound(packed, size));
  SHOW(ZSTD_decompressionMargin(packed, size));
  SHOW(ZSTD_estimateDStreamSize_fromFrame(packed, size));
  SHOW(ZSTD_getDictID_fromFrame(packed, size));
  check_frame("stream", size, SIZE);
}

static void prepared_dictionaries(void) {
  ZSTD_CDict *for_packing = ZSTD_createCDict(dictionary, DICTIONARY, 7);
  ZSTD_DDict *for_restoring = ZSTD_createDDict(dictionary, DICTIONARY);
  ok(ZSTD_DCtx_refDDict(decompressor, for_restoring));
  check_frame("prepared dictionary",
              ZSTD_compress_usingCDict(compressor, packed, ROOM, sample, SMALL, for_packing), SMALL);
  SHOW(ZSTD_sizeof_CDict(for_packing) + ZSTD_sizeof_DDict(for_restoring));
  ZSTD_freeCDict(for_packing);
  ZSTD_freeDDict(for_restoring);
}

static void explicit_sequences(void) {
  size_t room = ZSTD_sequenceBound(SIZE);
  ZSTD_Sequence *sequences = calloc(room, sizeof *sequences);
  ZSTD_CCtx *finder = ZSTD_createCCtx();
  size_t count = ok(ZSTD_generateSequences(finder, sequences, room, sample, SIZE));
  for (int delimited = 1; delimited >= 0; delimited--) {
    if (!delimited) count = ZSTD_mergeBlockDelimiters(sequences, count);
    set(ZSTD_c_blockDelimiters, delimited);
    check_frame("sequences",
                ZSTD_compressSequences(compressor, packed, ROOM, sequences, count, sample, SIZE),
                SIZE);
  }
  ZSTD_freeCCtx(finder);
  free(sequences);
}

static void unbuffered(void) {
  ok(ZSTD_compressBegin(compressor, 2));
  size_t size = ok(ZSTD_compressContinue(compressor, packed, ROOM, sample, SMALL));
  size += ok(ZSTD_compressEnd(compressor, packed + size, ROOM - size, sample + SMALL, SMALL));
  size += ok(ZSTD_writeSkippableFrame(packed + size, ROOM - size, "note", 4, 1));
  check_frame("unbuffered", size, 2 * SMALL);
}

static void damaged_input(void) {
  set(ZSTD_c_checksumFlag, 1);
  size_t size = ok(ZSTD_compress2(compressor, packed, ROOM, sample, SMALL));
  for (size_t at = 0; at < size; at += 1 + at / 4) {
    packed[at] ^= 0x55;
    size_t error = ZSTD_decompress(restored, ROOM, packed, size);
    printf("byte %d: %s\n", (int)at, ZSTD_getErrorName(error));
    packed[at] ^= 0x55;
  }
}

int main(void) {
  printf("zstd %s\n", ZSTD_versionString());
  fill_with_sample(sample, SIZE, 1);
  fill_with_sample(dictionary, DICTIONARY, 2);
  compressor = ZSTD_createCCtx();
  decompressor = ZSTD_createDCtx();
  match_finders();
  levels_and_block_shapes();
  stream_out(stream_in());
  prepared_dictionaries();
  explicit_sequences();
  unbuffered();
  damaged_input();
  SHOW(ZSTD_estimateCCtxSize(9) + ZSTD_estimateCStreamSize(9) + ZSTD_estimateCDictSize(SMALL, 9));
  SHOW(ZSTD_sizeof_CCtx(compressor) + ZSTD_sizeof_DCtx(decompressor));
  ZSTD_freeCCtx(compressor);
  ZSTD_freeDCtx(decompressor);
}
