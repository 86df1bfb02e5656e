-- Annotations are parsed and then have no effect, even when they are wrong.
local wrong: string = 1
local a: number, b: string?, c = 1, nil, true
local list: { number } = { 1 }
local map: { [string]: { [number]: boolean } } = {}
local record: { x: number, ["quoted key"]: string; read y: number, write z: number, [number]: any } = {}
local callback: (number, label: string, ...any) -> (boolean, ...string) = print
local curried: () -> () -> () = print
local union: | "on" | 'off' | true | false | nil = "on"
local both: & { a: number } & { b: number } = {}
local grouped: ((number) -> string)? | (number | string) = nil
local foreign: Module.Type<number, (string, boolean), ...number> = 2
local nested: Array<Array<Array<number>>> = 3
local untouched: typeof(error("never evaluated")) = 4
print(wrong, a, b, c, #list, next(map), next(record), callback == curried, union, grouped, foreign, nested, untouched)

local function describe(self: any, count: number?, ...: string): (number?, ...string)
    return count, ...
end
print(describe(nil, 1, "x", "y"))

for index: number = 1, 1 do print(index) end
for key: number, value: string in { "v" } do print(key, value) end

print((1 :: any) :: string, 1 + 2 :: number * 3, -a :: number, #list :: any)
print(string.byte("ab", 1, 2) :: number);
(list :: any).field = 5
print((list :: any).field)
