--!strict
-- Parsed and printed, never run: declarations and types first, then mistakes to recover from.
declare version: string
declare function lookup<K, V>(map: { [K]: V }, key: K, ...: any): V?
declare extern type Handle with
  id: number
  function close(self, force: boolean): ()
  [string]: number
end

export type Result<T, E = string, Rest... = ...number> = { ok: true, value: T } | { ok: false, read reason: E }
type Callback<A...> = <T>(first: T, A...) -> (T, ...string)
type Both = & { x: number } & { ["quoted key"]: "literal" }
type Imported = module.Type<(number), (string, boolean), typeof(version)>?
type function widen(t) return t end
export type function narrow(t) return t end

@native @checked
local function annotated<T, U...>(a: T, ...: U...): (T, U...) return a, ... end
@[deprecated { use = "annotated", reason = "older" }]
function namespace.inner:method(list: { number }) return (list :: any) :: string end
local instantiated = annotated<<number>>(1);
const limit = 10
call "string" { "table"; 2 } [[long]]

local = 5
if a != b && c || !d then end
local t = { 1, 2 3 }
local x: = 1
local s = `open {1 +} {{`
for i = 1 do end
f(1,)
a.b:c
1 + 1 = 2
local n = 0x, 1e+, 99999999999999999999999
local confusable = 1 − 2
break
function unclosed(
local text = "unfinished
