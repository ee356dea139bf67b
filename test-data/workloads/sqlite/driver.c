// Runs an SQL script on a database in the working directory, printing every row and every error,
// then uses the interfaces that SQL cannot reach.
#include "driver.h"
#include "sqlite3.h"

static void print_rows(sqlite3 *db, sqlite3_stmt *statement) {
  while (sqlite3_step(statement) == SQLITE_ROW) {
    for (int column = 0; column < sqlite3_column_count(statement); column++) {
      int type = sqlite3_column_type(statement, column);
      const unsigned char *text = sqlite3_column_text(statement, column);
      printf("%.12s=%d:%s|", sqlite3_column_name(statement, column), type, text ? (char *)text : "");
    }
    putchar('\n');
  }
  if (sqlite3_finalize(statement) != SQLITE_OK) printf("error: %s\n", sqlite3_errmsg(db));
}

// Goes on after an error: the script makes some on purpose.
static void run_script(sqlite3 *db, char *script) {
  for (char *end = script; (end = strstr(end, ";\n")); end += 2) {
    end[1] = '\0';
    if (!sqlite3_complete(script)) {
      end[1] = '\n';
      continue;
    }
    sqlite3_stmt *statement;
    if (sqlite3_prepare_v2(db, script, -1, &statement, NULL) == SQLITE_OK)
      print_rows(db, statement);
    else
      printf("error: %s\n", sqlite3_errmsg(db));
    script = end + 2;
  }
}

static void digest_function(sqlite3_context *context, int count, sqlite3_value **values) {
  const void *bytes = sqlite3_value_blob(values[0]);
  sqlite3_result_int64(context, (sqlite3_int64)(digest(bytes, sqlite3_value_bytes(values[0])) >> 8));
}

static int compare_lengths(void *context, int left, const void *a, int right, const void *b) {
  return left != right ? left - right : memcmp(a, b, left);
}

static int allow_everything(void *context, int action, const char *a, const char *b, const char *c,
                            const char *d) {
  return SQLITE_OK;
}

static void bound_parameters(sqlite3 *db) {
  sqlite3_stmt *statement;
  REQUIRE(sqlite3_prepare16_v2(db, u"SELECT ?1, :real, ?, ?, ?, length(?), ?", -1, &statement,
                               NULL) == SQLITE_OK);
  sqlite3_bind_int(statement, 1, 7);
  sqlite3_bind_double(statement, sqlite3_bind_parameter_index(statement, ":real"), 2.5);
  sqlite3_bind_text(statement, 3, "text", -1, SQLITE_STATIC);
  sqlite3_bind_text16(statement, 4, u"wide \u20ac", -1, SQLITE_TRANSIENT);
  sqlite3_bind_blob(statement, 5, "blob", 4, SQLITE_STATIC);
  sqlite3_bind_zeroblob(statement, 6, 100);
  sqlite3_bind_null(statement, 7);
  char *expanded = sqlite3_expanded_sql(statement);
  puts(expanded);
  sqlite3_free(expanded);
  REQUIRE(sqlite3_step(statement) == SQLITE_ROW);
  SHOW(sqlite3_column_int(statement, 0) * sqlite3_column_double(statement, 1));
  SHOW(sqlite3_column_bytes16(statement, 2));
  sqlite3_reset(statement);
  sqlite3_clear_bindings(statement);
  print_rows(db, statement);
}

static void blob_in_place(sqlite3 *db) {
  sqlite3_blob *blob;
  char bytes[8] = "";
  REQUIRE(sqlite3_blob_open(db, "main", "attachment", "data", 1, 1, &blob) == SQLITE_OK);
  SHOW(sqlite3_blob_write(blob, "patched", 7, 9000));
  SHOW(sqlite3_blob_read(blob, bytes, 7, 9000));
  SHOW(sqlite3_blob_reopen(blob, 2));
  printf("%s %d\n", bytes, sqlite3_blob_bytes(blob));
  sqlite3_blob_close(blob);
}

static void copies(sqlite3 *db) {
  sqlite3 *copy;
  REQUIRE(sqlite3_open(":memory:", &copy) == SQLITE_OK);
  sqlite3_backup *backup = sqlite3_backup_init(copy, "main", db, "main");
  while (sqlite3_backup_step(backup, 50) == SQLITE_OK) SHOW(sqlite3_backup_remaining(backup));
  REQUIRE(sqlite3_backup_finish(backup) == SQLITE_OK);

  sqlite3_int64 size;
  unsigned char *image = sqlite3_serialize(copy, "main", &size, 0);
  SHOW(sqlite3_deserialize(copy, "main", image, size, size,
                           SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_RESIZEABLE));
  char **cells;
  int rows, columns;
  REQUIRE(sqlite3_get_table(copy, "DELETE FROM attachment; SELECT name FROM sqlite_schema", &cells,
                            &rows, &columns, NULL) == SQLITE_OK);
  for (int row = 1; row <= rows; row++) puts(cells[row]);
  sqlite3_free_table(cells);
  REQUIRE(sqlite3_close(copy) == SQLITE_OK);
}

int main(int argc, char **argv) {
  REQUIRE(argc == 2);
  sqlite3 *db;
  int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_URI;
  REQUIRE(sqlite3_open_v2("file:shop.db?cache=shared", &db, flags, NULL) == SQLITE_OK);
  sqlite3_create_function(db, "digest", 1, SQLITE_UTF8, NULL, digest_function, NULL, NULL);
  sqlite3_create_collation(db, "by_length", SQLITE_UTF8, NULL, compare_lengths);
  sqlite3_set_authorizer(db, allow_everything, NULL);
  sqlite3_busy_timeout(db, 100);

  char *script = read_file(argv[1]);
  run_script(db, script);
  free(script);
  bound_parameters(db);
  blob_in_place(db);
  copies(db);

  const char *type;
  SHOW(sqlite3_table_column_metadata(db, NULL, "item", "price", &type, NULL, NULL, NULL, NULL));
  puts(type);
  SHOW(sqlite3_total_changes(db));
  SHOW(sqlite3_db_release_memory(db));
  REQUIRE(sqlite3_close(db) == SQLITE_OK);
  return sqlite3_shutdown();
}
