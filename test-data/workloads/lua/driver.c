// Runs a Lua script with the standard libraries.
#include "driver.h"
#include "lauxlib.h"
#include "lualib.h"

int main(int argc, char **argv) {
  REQUIRE(argc == 2);
  lua_State *lua = luaL_newstate();
  luaL_openlibs(lua);
  int status = luaL_dofile(lua, argv[1]);
  if (status != LUA_OK) fprintf(stderr, "%s\n", lua_tostring(lua, -1));
  lua_close(lua);
  return status;
}
