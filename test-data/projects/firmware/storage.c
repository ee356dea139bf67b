// littlefs, on a flash chip that is simulated in memory.
#include <stdbool.h>
#include <string.h>

#include "lfs.h"
#include "self_test.h"

enum { BLOCK_SIZE = 256, BLOCK_COUNT = 96, CACHE_SIZE = 64, LOOKAHEAD_SIZE = 8 };
enum { NEVER = -1 };

static uint8_t flash[BLOCK_COUNT][BLOCK_SIZE];
static int writes_until_power_loss = NEVER;

static bool has_power(void) {
  if (writes_until_power_loss == 0) return false;
  if (writes_until_power_loss != NEVER) writes_until_power_loss--;
  return true;
}

static int read_flash(const struct lfs_config *config, lfs_block_t block, lfs_off_t offset,
                      void *buffer, lfs_size_t size) {
  memcpy(buffer, &flash[block][offset], size);
  return 0;
}

// As on a real chip, programming only clears bits.
static int program_flash(const struct lfs_config *config, lfs_block_t block, lfs_off_t offset,
                         const void *buffer, lfs_size_t size) {
  if (!has_power()) return LFS_ERR_IO;
  for (lfs_size_t i = 0; i < size; i++) flash[block][offset + i] &= ((const uint8_t *)buffer)[i];
  return 0;
}

static int erase_flash(const struct lfs_config *config, lfs_block_t block) {
  if (!has_power()) return LFS_ERR_IO;
  memset(flash[block], 0xff, BLOCK_SIZE);
  return 0;
}

static int sync_flash(const struct lfs_config *config) { return 0; }

static uint8_t read_cache[CACHE_SIZE], program_cache[CACHE_SIZE], file_cache[CACHE_SIZE];
static uint8_t lookahead[LOOKAHEAD_SIZE];

static const struct lfs_config config = {
    .read = read_flash,
    .prog = program_flash,
    .erase = erase_flash,
    .sync = sync_flash,
    .read_size = 16,
    .prog_size = 16,
    .block_size = BLOCK_SIZE,
    .block_count = BLOCK_COUNT,
    // Few, so that wear levelling moves blocks during the tests.
    .block_cycles = 4,
    .cache_size = CACHE_SIZE,
    .lookahead_size = LOOKAHEAD_SIZE,
    .read_buffer = read_cache,
    .prog_buffer = program_cache,
    .lookahead_buffer = lookahead,
};
static const struct lfs_file_config file_config = {.buffer = file_cache};

static lfs_t lfs;
static lfs_file_t file;

static void format_and_mount(void) {
  memset(flash, 0xff, sizeof flash);
  REQUIRE(lfs_format(&lfs, &config) == 0);
  REQUIRE(lfs_mount(&lfs, &config) == 0);
}

static void remount(void) {
  REQUIRE(lfs_unmount(&lfs) == 0);
  REQUIRE(lfs_mount(&lfs, &config) == 0);
}

// Fills the file with the first `size` bytes of the sample. Returns 0 or an error of littlefs.
static int write_sample(const char *path, uint32_t size) {
  int flags = LFS_O_WRONLY | LFS_O_CREAT | LFS_O_TRUNC;
  int result = lfs_file_opencfg(&lfs, &file, path, flags, &file_config);
  if (result < 0) return result;
  for (uint32_t offset = 0; offset < size && result >= 0; offset++) {
    uint8_t byte = sample_byte(offset);
    result = lfs_file_write(&lfs, &file, &byte, 1);
  }
  if (result >= 0) result = lfs_file_sync(&lfs, &file);
  int closed = lfs_file_close(&lfs, &file);
  return result < 0 ? result : closed;
}

// Returns the size of the file, which must hold the start of the sample.
static uint32_t read_sample(const char *path) {
  REQUIRE(lfs_file_opencfg(&lfs, &file, path, LFS_O_RDONLY, &file_config) == 0);
  uint32_t size = 0;
  for (uint8_t byte; lfs_file_read(&lfs, &file, &byte, 1) == 1; size++)
    REQUIRE(byte == sample_byte(size));
  REQUIRE(lfs_file_close(&lfs, &file) == 0);
  return size;
}

static int count_entries(const char *path) {
  lfs_dir_t dir;
  struct lfs_info info;
  int count = 0;
  REQUIRE(lfs_dir_open(&lfs, &dir, path) == 0);
  while (lfs_dir_read(&lfs, &dir, &info) > 0) count += info.name[0] != '.';
  REQUIRE(lfs_dir_close(&lfs, &dir) == 0);
  return count;
}

TEST(blank_flash_does_not_mount) {
  memset(flash, 0xff, sizeof flash);
  REQUIRE(lfs_mount(&lfs, &config) == LFS_ERR_CORRUPT);
}

TEST(files_outlast_a_remount) {
  format_and_mount();
  REQUIRE(write_sample("small", 9) == 0);
  REQUIRE(write_sample("large", 6000) == 0);
  remount();
  REQUIRE(read_sample("small") == 9);
  REQUIRE(read_sample("large") == 6000);
}

TEST(a_file_can_be_sought_and_cut) {
  format_and_mount();
  REQUIRE(write_sample("file", 3000) == 0);
  REQUIRE(lfs_file_opencfg(&lfs, &file, "file", LFS_O_RDWR, &file_config) == 0);
  uint8_t byte;
  REQUIRE(lfs_file_seek(&lfs, &file, -1000, LFS_SEEK_END) == 2000);
  REQUIRE(lfs_file_read(&lfs, &file, &byte, 1) == 1 && byte == sample_byte(2000));
  REQUIRE(lfs_file_truncate(&lfs, &file, 700) == 0);
  REQUIRE(lfs_file_close(&lfs, &file) == 0);
  REQUIRE(read_sample("file") == 700);
}

TEST(files_move_between_directories) {
  format_and_mount();
  REQUIRE(lfs_mkdir(&lfs, "old") == 0);
  REQUIRE(lfs_mkdir(&lfs, "new") == 0);
  char from[] = "old/?", to[] = "new/?";
  for (char name = 'a'; name <= 'l'; name++) {
    from[4] = name;
    REQUIRE(write_sample(from, name - 'a') == 0);
  }
  REQUIRE(lfs_remove(&lfs, "old") == LFS_ERR_NOTEMPTY);
  for (char name = 'a'; name <= 'l'; name++) {
    from[4] = to[4] = name;
    REQUIRE(lfs_rename(&lfs, from, to) == 0);
  }
  REQUIRE(lfs_remove(&lfs, "old") == 0);
  remount();
  REQUIRE(count_entries("/") == 1);
  REQUIRE(count_entries("new") == 12);
  REQUIRE(read_sample("new/k") == 10);
}

TEST(attributes_stay_with_a_file) {
  format_and_mount();
  REQUIRE(write_sample("file", 1) == 0);
  REQUIRE(lfs_setattr(&lfs, "file", 'o', "owner", 6) == 0);
  REQUIRE(lfs_rename(&lfs, "file", "renamed") == 0);
  char value[6];
  REQUIRE(lfs_getattr(&lfs, "renamed", 'o', value, sizeof value) == 6);
  REQUIRE(strcmp(value, "owner") == 0);
  REQUIRE(lfs_getattr(&lfs, "renamed", 'x', value, sizeof value) == LFS_ERR_NOATTR);
}

TEST(a_full_chip_recovers) {
  format_and_mount();
  REQUIRE(write_sample("file", sizeof flash) == LFS_ERR_NOSPC);
  REQUIRE(lfs_remove(&lfs, "file") == 0);
  REQUIRE(write_sample("file", sizeof flash / 2) == 0);
  REQUIRE(lfs_fs_size(&lfs) > BLOCK_COUNT / 2);
}

TEST(a_power_loss_leaves_the_old_or_the_new_file) {
  format_and_mount();
  int losses = 0;
  for (int writes = 0; writes < 40; writes++) {
    REQUIRE(write_sample("file", 300) == 0);
    writes_until_power_loss = writes;
    bool was_written = write_sample("file", 900) == 0;
    writes_until_power_loss = NEVER;
    losses += !was_written;
    REQUIRE(lfs_mount(&lfs, &config) == 0);
    uint32_t size = read_sample("file");
    REQUIRE(size == 900 || (size == 300 && !was_written));
  }
  REQUIRE(losses > 0 && losses < 40);
}
