-- Goes through the language and its libraries. Lua seeds its hashes from an address and the
-- clock, so nothing printed may depend on the order of `pairs`.

local function arithmetic()
  for _, a in ipairs { 7, -7, 2.5, "12", math.maxinteger } do
    for _, b in ipairs { 3, -2, 0.75 } do
      print(a + b, a - b, a * b, a / b, a // b, a % b, a ^ 2, -a, a == b, tonumber(a) < b, b <= tonumber(a))
    end
  end
  local bits = 0x5a5a
  print(bits & 255, bits | 1, bits ~ bits >> 3, ~bits, bits << 50, 1 << bits % 8, 2 ^ 10 // 3, 0x1p-2, 1e300 * 1e300)
  for _, name in ipairs { "abs", "ceil", "floor", "sqrt", "sin", "cos", "tan", "asin", "acos", "atan", "exp",
    "log", "deg", "rad", "modf", "tointeger", "type" } do
    print(name, math[name](0.625))
  end
  math.randomseed(42)
  print(math.random(), math.random(100), math.random(-5, 5), math.fmod(-7, 3), math.ult(1, -1), math.max(1, 2.5), math.min(4, 3))
  print(tonumber("zz", 36), tonumber(" 0x10 "), tonumber("1e"), select("#", 1, nil, 3), select(-1, 1, 2))
end

local function control_flow()
  local total, closures = 0, {}
  for i = 10, 1, -3 do closures[#closures + 1] = function() total = total + i; return total end end
  for x = 0.5, 2, 0.5 do total = total + x end
  for _, closure in ipairs(closures) do print(closure()) end
  local n <const> = 27
  local steps, value = 0, n
  while true do
    if value == 1 then break elseif value % 2 == 0 then value = value // 2; goto counted end
    value = 3 * value + 1
    ::counted::
    steps = steps + 1
  end
  repeat local last = steps; steps = steps - 10 until last < 20 or not (steps > 0 and n)
  local function countdown(k, ...) if k == 0 then return select("#", ...) end return countdown(k - 1, k, ...) end
  closures[1], closures.x, total = total, steps, closures[1]
  print(steps, countdown(100), [==[
long ]] string]==], "\x41\u{20AC}\65\z
     \t|") --[[ a long comment ]]
end

local function strings()
  local text = "The quick (brown) fox, 42 dogs & 3.5 [cats]"
  print(text:upper(), text:lower(), text:reverse(), text:sub(5, -7), text:len(), text:byte(1, 3), string.char(72, 105), ("ab"):rep(3, "-"))
  for _, pattern in ipairs { "fox", "%b()", "(%d+)%.(%d)", "%f[%w]%w-s", "^(.-) ()", "[^%s%p]+$", "(o).*%1", "[a-f]?x" } do
    print(pattern, text:find(pattern), text:match(pattern))
  end
  for word, at in text:gmatch("(%a+)()") do io.write(word, "@", at, " ") end
  print(text:gsub("(%w+) (%w+)", "%2 %1"), text:gsub("%d", { ["4"] = "four" }), text:gsub("%a+", string.len))
  print(("%5d %-8s|%08.3f %x %q %q %q %g %a %c %i"):format(42, "left", math.pi, 255, "a\n\0b", 0.1, 7, 1e20, 1.5, 65, -3))
  local layout = "<i2 >I4 !8 d z s2 f j"
  local packed = string.pack(layout, -2, 70000, 1.5, "zero", "sized", 0.25, -1)
  print(#packed, string.packsize("i4 i8"), string.unpack(layout, packed))
  local unicode = utf8.char(97, 228, 8364, 128512)
  for at, code in utf8.codes(unicode) do print(at, code, utf8.codepoint(unicode, at)) end
  print(utf8.len(unicode), utf8.offset(unicode, 3), "a" < "b", "abc" <= "ab", #(text:rep(500) .. 1 .. 2.5), text:rep(2) == text .. text)
end

local function tables()
  local list, index = {}, {}
  for i = 1, 20000 do
    list[i] = (i * 7919) % 10007
    index["key" .. list[i]], index[i + 0.5] = i, true
  end
  table.sort(list, function(a, b) return a > b end)
  table.insert(list, 3, -1)
  print(table.remove(list, 1), table.concat(list, ",", 1, 10), table.unpack(table.move(list, 5, 8, 1, {})))
  local keys = {}
  for key in pairs(index) do if type(key) == "string" then keys[#keys + 1] = key end end
  table.sort(keys)
  print(#keys, keys[1], keys[#keys], table.pack(1, nil).n, next({}), rawlen(keys), rawequal(keys, keys), rawget(rawset({}, 1, 2), 1))
end

local function metatables()
  local meta = { __name = "Box" }
  for _, event in ipairs { "add", "sub", "mul", "div", "mod", "pow", "unm", "idiv", "band", "bor", "bxor", "shl",
    "shr", "bnot", "concat", "len", "eq", "lt", "le", "call", "index", "tostring" } do
    meta["__" .. event] = function() return event end
  end
  function meta:__newindex(key, value) rawset(self, key, value * 2) end
  function meta:__close(err) print("closed", err) end
  local a <close>, b = setmetatable({}, meta), setmetatable({}, meta)
  a.field = 21
  print(a + 1, 1 - a, a * b, a / 2.5, a % 2, a ^ 2, -a, a // 2, a & 1, a | b, a ~ 1, a << 1, 1 >> a, ~a, a .. "s", #a)
  print(a == b, a < b, a <= 1, a > 2, a(), a.missing, a.field, a, getmetatable(a) == meta)
  print(pcall(function() local c <close> = b; error("while open", 0) end))
end

local function errors()
  for _, source in ipairs { "x = = 1", "goto nowhere", "break", "x = 'open", "x = '\\q'", "for i = 1 do end", "f(", "::a:: ::a::",
    "local c <const> = 1; c = 2", "return 1 + {}", "return #5", "local t = {} t.a.b = 1", "return {} < {}", "return 1 // 0",
    "return 1.5 | 1", "return {} .. 'x'", "undefined()", "for i = 'a', 2 do end", "('x'):rep({})", "('x'):nothing()",
    "local x <close> = 1", "local function f() return 1 + f() end f()", "assert(false, 'asserted')", "require 'no.such.module'" } do
    local chunk, message = load(source, "=snippet")
    if chunk then message = select(2, pcall(chunk)) end
    print(source, message:match("[^\n]*"))
  end
  print(xpcall(function() error("traced") end, debug.traceback))
  warn("@off")
  warn("not shown")
end

local function coroutines()
  local worker = coroutine.create(function(a)
    local b = coroutine.yield(a + 1, coroutine.isyieldable())
    print(pcall(function() error(coroutine.yield(b * 2), 0) end))
    return setmetatable({}, { __add = function() return coroutine.yield("in add") end }) + 1
  end)
  for i = 1, 5 do print(coroutine.status(worker), coroutine.resume(worker, i)) end
  for square in coroutine.wrap(function() for i = 1, 4 do coroutine.yield(i * i) end end) do print(square) end
  print(coroutine.close(coroutine.create(print)), select(2, coroutine.running()))
end

local function collector()
  for _, mode in ipairs { "generational", "incremental" } do
    collectgarbage(mode)
    local finalized, kept = 0, {}
    local by_key, by_value = setmetatable({}, { __mode = "k" }), setmetatable({}, { __mode = "v" })
    local meta = { __gc = function() finalized = finalized + 1 end }
    local function allocate()
      for i = 1, 20000 do
        local object = setmetatable({ tostring(i) }, meta)
        by_key[object], by_value[i], kept[i % 50] = { object }, object, function() return object end
      end
    end
    coroutine.wrap(allocate)()
    collectgarbage("step")
    collectgarbage()
    collectgarbage()
    print(mode, finalized, collectgarbage("isrunning"), collectgarbage("count") > 0)
  end
end

local function reflection()
  local captured = 5
  local function probe(argument, ...)
    print(debug.getlocal(1, 1), debug.setlocal(1, 1, 9), debug.getlocal(1, -1))
    return argument + captured
  end
  local info, events = debug.getinfo(probe, "SLu"), 0
  debug.sethook(function() events = events + 1 end, "crl", 10)
  local result, mask = probe(1, 2), select(2, debug.gethook())
  debug.sethook()
  print(result, mask, events, info.what, info.nups, debug.getupvalue(probe, 2), debug.setupvalue(probe, 2, 6))
  for _, strip in ipairs { false, true } do
    local binary = string.dump(control_flow, strip)
    print(#binary, pcall(load(binary, "dumped", "b")))
  end
  local pieces = { "return ", "6 * ", "7" }
  package.preload.answer = load(function() return table.remove(pieces, 1) end)
  print(require "answer", type(debug.getregistry()), debug.getmetatable("").__index == string)
end

local function files()
  local path = os.getenv("SCRATCH") .. "/chunk.lua"
  assert(io.open(path, "w")):write("return ", 12, "\n-- 0x1F 2.5e1 rest\n"):close()
  for line in io.lines(path, "L") do io.write(line) end
  do
    local file <close> = assert(io.open(path))
    print(file:setvbuf("full"), file:read("l", 2, "n", "n", 0, "a"))
    print(file:seek("set", 3), file:lines()(), io.type(file), io.stdout:flush() == io.stdout)
  end
  print(dofile(path), loadfile(path)(), os.rename(path, path .. "~"), os.remove(path .. "~"), (io.open(path)))
  print(os.date("!%Y-%m-%d %H:%M", 86400 * 365), os.date("!*t", 0).year, os.setlocale(), io.type(io.tmpfile()), io.output() == io.stdout)
  print(os.difftime(os.time { year = 2001, month = 1, day = 2 }, os.time { year = 2001, month = 1, day = 1 }))
end

for _, part in ipairs { arithmetic, control_flow, strings, tables, metatables, errors, coroutines, collector, reflection, files } do
  part()
end
