// Takes Luau scripts through the parser, the printer, the compiler, the bytecode optimizer and
// the virtual machine. Syntax, compile and run-time errors all travel as C++ exceptions.
#include <string>

#include "Luau/BytecodeBuilder.h"
#include "Luau/BytecodeDump.h"
#include "Luau/BytecodeGraph.h"
#include "Luau/Compiler.h"
#include "Luau/Parser.h"
#include "Luau/PrettyPrinter.h"
#include "Luau/Sccp.h"
#include "driver.h"
#include "lua.h"
#include "lualib.h"

using Luau::BytecodeBuilder;

static std::string read_source(const char *path) {
  char *text = read_file(path);
  std::string source = text;
  free(text);
  return source;
}

static void show(const char *label, const std::string &text) {
  printf("%s: %zu %llx\n", label, text.size(), digest(text.data(), text.size()));
}

// Features that are still behind a flag are a good part of the library.
static void enable_new_features() {
  for (auto *flag = Luau::FValue<bool>::list; flag; flag = flag->next)
    if (strncmp(flag->name, "Luau", 4) == 0) flag->value = true;
}

static void parse_and_print(const std::string &source) {
  Luau::ParseOptions options;
  options.allowDeclarationSyntax = options.captureComments = options.storeCstData = true;
  Luau::Allocator allocator;
  Luau::AstNameTable names(allocator);
  Luau::ParseResult parsed =
      Luau::Parser::parse(source.data(), source.size(), names, allocator, options);
  for (const Luau::ParseError &error : parsed.errors)
    printf("line %u: %s\n", error.getLocation().begin.line + 1, error.what());
  Luau::AstVisitor visitor;
  parsed.root->visit(&visitor);
  show("printed", Luau::prettyPrint(*parsed.root));
  show("printed with types", Luau::prettyPrint(source, options, true, true).code);
}

static void optimize_as_graphs(BytecodeBuilder &builder) {
  std::vector<std::string_view> strings = builder.getStringTable();
  for (uint32_t id = 0; id < builder.getFunctionCount(); id++) {
    auto graph = Luau::Bytecode::fromFunctionBytecode(builder.getFunctionData(id), strings);
    REQUIRE(graph);
    show("graph", Luau::Bytecode::toString(*graph, true));
    show("graph as bytecode", Luau::Bytecode::toFunctionBytecode(*graph));
    Luau::Bytecode::BcVmConstImpl constants(*graph);
    Luau::Bytecode::foldConstants(*graph, constants);
    show("folded graph", Luau::Bytecode::toString(*graph, false));
  }
}

static std::string compile(const std::string &source, int level) {
  static const char *const userdata_types[] = {"Handle", nullptr};
  Luau::CompileOptions options;
  options.optimizationLevel = level;
  options.debugLevel = 2;
  options.typeInfoLevel = 1;
  options.userdataTypes = userdata_types;
  BytecodeBuilder builder;
  builder.setDumpFlags(~0u);
  builder.setDumpSource(source);
  // The builder's strings point into the allocator, which must outlive the graphs.
  Luau::Allocator allocator;
  Luau::AstNameTable names(allocator);
  Luau::ParseResult parsed = Luau::Parser::parse(source.data(), source.size(), names, allocator);
  if (!parsed.errors.empty()) throw Luau::ParseErrors(parsed.errors);
  Luau::compileOrThrow(builder, parsed, names, options);
  show("listing", builder.dumpEverything() + builder.dumpSourceRemarks() + builder.dumpTypeInfo());
  if (level == 2) optimize_as_graphs(builder);
  return builder.getBytecode();
}

static void compile_bad_sources() {
  for (const char *source : {"local x = = 1", "repeat if z then continue end local y = z until y"}) {
    try {
      compile(source, 1);
    } catch (const Luau::ParseErrors &errors) {
      printf("caught parse errors: %s\n", errors.what());
    } catch (const Luau::CompileError &error) {
      printf("caught compile error: %s\n", error.what());
    }
  }
}

static int load_string(lua_State *vm) {
  std::string bytecode = Luau::compile(luaL_checkstring(vm, 1));
  if (luau_load(vm, "=snippet", bytecode.data(), bytecode.size(), 0) != 0) lua_error(vm);
  return 1;
}

static int collect_garbage(lua_State *vm) {
  lua_gc(vm, LUA_GCCOLLECT, 0);
  return 0;
}

static void execute(const std::string &bytecode) {
  lua_State *vm = luaL_newstate();
  luaL_openlibs(vm);
  static const luaL_Reg globals[] = {{"loadstring", load_string}, {"collect", collect_garbage}, {}};
  luaL_register(vm, "_G", globals);
  luaL_sandbox(vm);
  lua_State *thread = lua_newthread(vm);
  luaL_sandboxthread(thread);
  REQUIRE(luau_load(thread, "=workload", bytecode.data(), bytecode.size(), 0) == 0);
  if (lua_resume(thread, nullptr, 0) != LUA_OK) {
    fprintf(stderr, "%s\n%s", lua_tostring(thread, -1), lua_debugtrace(thread));
    exit(1);
  }
  lua_close(vm);
}

// The first script is run. The second is only parsed, and has errors.
int main(int argc, char **argv) {
  REQUIRE(argc == 3);
  enable_new_features();
  std::string program = read_source(argv[1]);
  parse_and_print(program);
  parse_and_print(read_source(argv[2]));
  compile_bad_sources();
  for (int level = 0; level <= 2; level++) execute(compile(program, level));
}
