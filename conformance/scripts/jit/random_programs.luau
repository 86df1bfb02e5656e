--# heavy
-- Generates functions, warms each on one kind of argument, and then gives it every other kind, so that guards fail.

local state = 0
local function random(count: number): number
	state = (state * 48271) % 2147483647
	return state % count + 1
end

local function pick(list: { string }): string
	return list[random(#list)]
end

local PRELUDE = [[
local Point = {}
Point.__index = Point
Point.__add = function(p, q) return setmetatable({ x = 1, y = q }, Point) end
function Point:get(k) return self.x + k end
local shared = 0
local function id(v) return v end
local function two(v, w) return w, v end
local function bump(v) shared += 1 return v end
local function count(...) return select("#", ...) end
local function sum(v, w) if v > w then return v - w end return v + w end
local function make(v, w) return { x = v, y = w } end
local function deep(n, v) if n <= 0 then return v end return (deep(n - 1, v)) end
local function upto(n) local i = 0 return function() i += 1 if i <= n then return i, -i end end end
return function(a, b, c)
local d, e, f = 1, 2.5, 7
local list, record, bytes = { 1, 2, 3, 4 }, { x = 1, y = 2 }, buffer.create(32)
local point = setmetatable({ x = 3, y = 4 }, Point)
]]
local VARIABLES = { "a", "b", "c", "d", "e", "f" }
local LEAVES = { "0", "1", "2", "3", "-1", "0.5", "255", "2147483647", "4294967295", "1e15", "record.x", "point.y", "#list", "shared" }
local EXPRESSIONS = {
	"(@ + @)", "(@ - @)", "(@ * @)", "(@ / @)", "(@ // @)", "(@ % @)", "(@ % 7)", "(@ // 4)", "(- @)", "(@ + 1)", "(@ * 3)",
	"(if ? then @ else @)", "(? and @ or @)", "(@ or @)", "id(@)", "(two(@, @))", "bump(@)", "count(@, two(@, 1))", "sum(@, @)",
	"make(@, @).y", "({ @, @ })[2]", "deep(3, @)", "point:get(@)", "(list[@] or 0)", "list[@ // 1 % 4 + 1]", "(point + @).y",
	"math.floor(@)", "math.ceil(@)", "math.abs(@)", "math.min(@, @)", "math.max(@, @)", "math.sqrt(@)", "math.round(@)",
	"math.sign(@)", "math.clamp(@, -3, 300)", "bit32.band(@ % 1e9, @ % 1e9)", "bit32.bxor(@ % 1e9, 5)", "bit32.bnot(@ % 1e9)",
	"bit32.lshift(@ % 1e9, @ % 40)", "bit32.rshift(@ % 1e9, 3)", "bit32.arshift(@ % 1e9, @ % 40)", "bit32.lrotate(@ % 1e9, 7)",
	"buffer.readu8(bytes, @ % 40)", "buffer.readi16(bytes, 2)", "(string.byte('abcdef', @ % 9) or 0)", "#type(@)",
	"(vector.create(@, 2, 3) * 2).x", "vector.dot(vector.create(@, 1, 2), vector.one)", "select(2, @, @)", "(tonumber(@) or 1)",
	"(function(v) return v + d end)(@)", "(select(2, pcall(id, @)))", "(rawget(record, 'y') or 0)",
}
local CONDITIONS = { "(@ < @)", "(@ <= @)", "(@ == @)", "(@ ~= @)", "(not (@ > @))", "(@)", "(type(@) == 'number')", "(? and ?)" }
local STATEMENTS = {
	"$ = @", "$ = @", "$ += @", "$, $ = two(@, @)", "record.x = @", "record.z = @", "point.x = @", "record = make(@, @)",
	"list[@ // 1 % 4 + 1] = @ or 0", "if #list < 9 then table.insert(list, @ or 0) end", "if #list > 4 then table.remove(list) end",
	"buffer.writeu8(bytes, @ % 33, @ % 1e9)", "shared = @", "coroutine.yield(@)", "local t = make(@, @) ~ $ = t.x",
	"if ? then ~ else ~ end", "if ? then ~ ~ end", "for i = 1, 5 do $ = i ~ ~ end", "for i = 6, 1, -2 do ~ $ += i end",
	"for i = 0.5, 3 do ~ if ? then break end end", "for i = 1, 4 do if ? then continue end ~ end",
	"for i, v in list do $ = v ~ if i > 5 then break end end", "for i, v in ipairs({ 4, 5, 6 }) do $ = v + i ~ end",
	"for i, v in upto(3) do ~ $ = v end", "local n = 0 while n < 4 do n += 1 ~ end", "local n = 0 repeat ~ n += 1 until n > 2 or ?",
	"pcall(function() ~ ~ end)", "local k = @ local function g() k = @ return k end ~ $ = g()",
}

local function expand(template: string, depth: number): string
	return (string.gsub(template, "[@?$~]=?", function(hole: string): string?
		if hole == "@" then
			return if depth > 3 or random(3) == 1 then pick(if random(3) == 1 then LEAVES else VARIABLES) else expand(pick(EXPRESSIONS), depth + 1)
		elseif hole == "?" then
			return expand(CONDITIONS[random(#CONDITIONS - (if depth > 2 then 1 else 0))], depth + 1)
		elseif hole == "~" then
			return `do {expand(STATEMENTS[random(if depth > 1 then 14 else #STATEMENTS)], depth + 1)} end\n`
		end
		return if hole == "$" then pick(VARIABLES) else nil
	end))
end

local function show(...: any): string
	local parts = {}
	for index = 1, select("#", ...) do
		local value = select(index, ...)
		parts[index] = if value ~= value then "nan" elseif type(value) == "table" then "table" else tostring(value)
	end
	return table.concat(parts, " ")
end

local ODD: { any } = { 0, -1, 0.25, -0.0, 2 ^ 31, -2 ^ 31, 2 ^ 53, "3", "x", true, false, {} }
for seed = 1, 25 do
	state = seed * 7919 + 13
	local source = PRELUDE .. expand("for round = 1, 3 do ~ ~ ~ end ~ ~", 0) .. "return a, b, c, d, e, f, record.x, record.z, #list, list[2], shared end"
	local subject = assert(loadstring(source, "=subject"))()
	for call = 1, 36 do
		local arguments: { any } = { call, call % 5 + 1, 3 }
		if call > 8 and call % 2 == 0 then
			arguments[random(3)] = ODD[random(#ODD)]
		end
		local thread = coroutine.create(subject)
		local results = table.pack(coroutine.resume(thread, table.unpack(arguments)))
		while coroutine.status(thread) == "suspended" do
			results = table.pack(coroutine.resume(thread))
		end
		print(seed, call, show(table.unpack(results, 1, results.n)))
	end
end
