--!strict
-- Goes through the language and its libraries, in shapes that the compiler folds, inlines and
-- unrolls. Nothing printed may depend on an address.
type Point = { x: number, y: number }
type Shape<T> = { kind: "circle" | "square", size: T, [number]: string }
export type Visitor<A...> = (A...) -> ...any

local function square(x: number): number return x * x end
local function pick<T>(flag: boolean, a: T, b: T?): T return if flag then a elseif b then b else a end
local function typed(p: Point, v: vector, b: buffer?, h: Handle?, f: Visitor<number>?, s: string & string)
  return p.x + v.y * #s
end

local function folding()
  local limits = { low = 1, high = 2 ^ 10 }
  local total = 0
  for i = 1, 4 do total += square(i) * limits.high // 3 % 7 - limits.low end
  print(total, pick(true, "a" .. "b"), pick(false, 1, 2), not nil, -(3 - 5), #"four", 1 < 2 and 2 >= 3 or "x" ~= "y")
  print(math.floor(2.5), math.max(1, 5), math.sqrt(16), math.pi, bit32.band(12, 10), bit32.lshift(1, 4), string.byte("A"),
    string.len("abc"), string.sub("hello", 2, 3), string.char(65), type(1), typeof("s"), vector.create(1, 2, 3) * 2)
  print(typed({ x = 1, y = 2 }, vector.one, nil, nil, nil, "ab"), (total :: any) :: string, 0b101, 1_000, 0xFF, 12i, "\u{20AC}\x41\z
    \65", [[long]])
end

local function control_flow(...: number)
  local closures, steps, value = {}, 0, 27
  for index, argument in { ... } do
    if argument == 2 then continue end
    table.insert(closures, function() steps += index; return steps end)
  end
  while value ~= 1 do
    if value % 2 == 0 then value /= 2 elseif value > 1e6 then break else value = 3 * value + 1 end
    steps += 1
  end
  repeat local before = steps; steps -= 25 until before < 50
  for i = #closures, 1, -1 do print(`closure {i} gives {closures[i]()}, 100%`) end
  local record = {}
  record.name, record[1], steps, value = "n", true, value, steps
  record.name ..= "ame"
  function record:describe(prefix) return prefix .. self.name .. steps end
  counter = (counter or 0) + select("#", ...)
  do local mode = 3; if mode > 2 then mode *= 2 else mode = 0 end; print(mode ^ 2, mode == 6) end
  return record:describe("the "), counter, select(2, ...)
end

-- The calls are compiled one by one, so that each goes through its built-in fast path.
local function call_each(library: string, names: string, arguments: string)
  for _, name in names:split(" ") do
    local source = `local b, v, x, i, s = ... return {library}.{name}({arguments})`
    print(name, pcall(loadstring(source), buffer.fromstring("0123456789abcdef"), vector.create(1, -2, 3), 0.625, 77i, "text"))
  end
end

local function libraries()
  call_each("math", "abs acos asin atan ceil cos cosh deg exp floor frexp log log10 modf rad round sign sin sinh sqrt tan tanh isnan isinf isfinite", "x")
  call_each("math", "atan2 fmod ldexp max min pow clamp lerp noise", "x, 2, 3")
  call_each("math", "map", "x, 0, 1, 10, 20")
  call_each("bit32", "arshift band bnot bor btest bxor byteswap countlz countrz extract lrotate lshift replace rrotate rshift", "x * 8000, 3, 2")
  call_each("vector", "magnitude normalize floor ceil abs sign", "v")
  call_each("vector", "cross dot angle max min", "v, v / 2 + vector.one")
  call_each("vector", "lerp", "v, -v, x")
  call_each("vector", "clamp", "v, vector.zero, vector.one")
  call_each("integer", "tonumber neg add sub mul div min max rem idiv udiv urem mod band bor bnot bxor lt le ult ule gt ge ugt uge lshift rshift arshift lrotate rrotate extract btest countrz countlz bswap", "i, 5i")
  call_each("buffer", "len tostring readi8 readu8 readi16 readu16 readi32 readu32 readf32 readf64 readinteger readstring readbits", "b, 1, 4")
  call_each("buffer", "writei8 writeu8 writei16 writeu16 writei32 writeu32 writef32 writef64 fill writebits", "b, 1, 4, 2")
  call_each("string", "byte len lower upper reverse sub rep", "s, 2, 3")
  call_each("utf8", "len codepoint offset", "s, 2")
  math.randomseed(42)
  print(math.random(), math.random(100), tonumber("ff", 16), tostring(1e100), 1 / 3, os.date("!%Y-%m-%d", 0), os.time { year = 2001, month = 1, day = 1 })
end

local function strings()
  local text = "The quick (brown) fox, 42 dogs & 3.5 [cats]"
  for _, pattern in { "fox", "%b()", "(%d+)%.(%d)", "%f[%w]%w-s", "^(.-) ()", "[^%s%p]+$", "(o).*%1" } do
    print(text:find(pattern), text:match(pattern))
  end
  for word in text:gmatch("%a+") do print(word, word < "fox") end
  for at, code in utf8.codes(utf8.char(97, 228, 8364)) do print(at, code) end
  print(text:gsub("(%w+) (%w+)", "%2 %1"), text:gsub("%a+", string.len), ("%5d %-6s %.3f %x %q"):format(42, "left", math.pi, 255, "a\n"))
  print(string.packsize("i4 d"), string.unpack("<i2 d z s2", string.pack("<i2 d z s2", -2, 1.5, "zero", "sized")))
end

local function tables()
  local list, index = table.create(10, 0), setmetatable({}, { __mode = "v" })
  for i = 1, 5000 do
    list[i] = i * 7919 % 10007
    index[`key{i}`], index[i + 0.5], index[vector.create(i, 0, 0)] = { i }, buffer.create(8), function() return i end
  end
  collect()
  table.sort(list)
  table.sort(list, function(a, b) return a > b end)
  print(table.remove(list, 1), table.concat(list, ",", 1, 5), table.find(list, 7919), table.maxn(list), table.unpack(table.move(list, 5, 8, 1, {})))
  local copy = table.freeze(table.clone { a = 1, b = 2 })
  for key, value in pairs(copy) do print(key, value, table.isfrozen(copy)) end
  for at, value in ipairs(table.pack(4, 5)) do print(at, value) end
  table.clear(list)
  print(next(list), rawlen(list), rawequal(list, copy), rawget(rawset(list, 1, 2), 1), pcall(rawset, copy, 1, 1))
end

local function metatables()
  local meta = { __iter = function() return next, { "only" } end, __newindex = rawset }
  for _, event in { "add", "sub", "mul", "div", "idiv", "mod", "pow", "unm", "concat", "eq", "lt", "le", "call", "index", "tostring" } do
    meta["__" .. event] = function() return event end
  end
  local a, b = setmetatable({}, meta), setmetatable({}, meta)
  a.field = 1
  print(a + 1, 1 - a, a * b, a / 2, a // 2, a % 2, a ^ 2, -a, a .. "s", a == b, a < b, a <= b, a(), a.missing, a, getmetatable(a) == meta, type(newproxy(true)))
  for key, value in a do print(key, value) end
end

local function errors()
  for _, source in { "x = = 1", "return 1 + {}", "local t = {} t.a.b = 1", "return {} < {}", "return {} .. 'x'", "undefined()",
    "for i = 'a', 2 do end", "string.rep({})", "({}):nothing()", "local function f() return 1 + f() end f()", "assert(false, 'asserted')" } do
    print(pcall(function() loadstring(source)() end))
  end
  print(xpcall(function() error("traced") end, debug.traceback))
  print(debug.info(1, "sln"))
end

local function coroutines()
  local worker = coroutine.create(function(a)
    local b = coroutine.yield(a + 1, coroutine.isyieldable())
    print(pcall(function() error(coroutine.yield(b * 2), 0) end))
  end)
  for i = 1, 4 do print(coroutine.status(worker), coroutine.resume(worker, i)) end
  for value in coroutine.wrap(function() for i = 1, 3 do coroutine.yield(square(i)) end end) do print(value) end
  print(coroutine.close(coroutine.create(print)), type(coroutine.running()))
end

print(control_flow(1, 2, 3))
for _, part in { folding, libraries, strings, tables, metatables, errors, coroutines } do
  part()
end
