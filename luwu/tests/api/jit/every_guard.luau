-- Returns a function that gives the same text on every call, and takes most of the JIT's kinds of guard to do so.

local Point = {}
Point.__index = Point

local function point(x, y)
    return setmetatable({ x = x, y = y }, Point)
end

function Point.__add(a, b) return point(a.x + b.x, a.y + b.y) end
function Point.__mul(k, a) return point(k * a.x, k * a.y) end
function Point.__lt(a, b) return a.x < b.x end
function Point.__call(a, k) return a.x * k, a.y end
function Point:length() return math.sqrt(self.x ^ 2 + self.y ^ 2) end

local stored = {}
local proxy = setmetatable({}, {
    __index = function(_, key) return stored[key] end,
    __newindex = function(_, key, value) stored[key] = value end,
})

local function sum(...)
    local total = 0
    for index = 1, select("#", ...) do
        total += select(index, ...)
    end
    return total
end

local function apply(action, ...) return action(...) end

local function countdown(from)
    return function()
        from -= 1
        return if from > 0 then from else nil
    end
end

local bytes, words = buffer.create(16), { "one", "two", "three" }

local function objects(out)
    local p = point(1, 2) + 2 * point(3, 4)
    p.label = "p"
    proxy.size = p:length()
    table.insert(out, `{p.x} {p < point(9, 0)} {p(2)} {proxy.size} {p.label} {p.missing}`)
end

local function calls(out)
    local scale = #out + 2
    local ok, value = pcall(function(x) return x * scale end, sum(1, 2, 3))
    local _, other = xpcall(apply, print, function(a, b) return a - b + scale end, value, 1)
    for step in countdown(3) do
        other += step
    end
    counter = other
    table.insert(out, `{ok} {counter}`)
end

local function numbers(out)
    local squares, hash = {}, 17
    for index = 1, 5 do
        squares[index] = index * index % 7
        hash = bit32.bxor(bit32.lrotate(hash, index), squares[index])
        buffer.writeu16(bytes, index * 2, hash)
    end
    local arrow = vector.cross(vector.create(squares[2], 1, 0), vector.one) * 0.5
    table.insert(out, `{hash} {buffer.readu32(bytes, 4)} {arrow.z} {#squares}`)
end

local function strings(out)
    local lengths = {}
    for index, word in ipairs(words) do
        lengths[word] = #word + word:byte(index) + (if word:sub(1, 1) == "t" then 1 else 0)
    end
    for word, length in lengths do
        table.insert(out, word .. length)
    end
end

return function()
    local out = {}
    objects(out)
    calls(out)
    numbers(out)
    strings(out)
    return table.concat(out, "; ")
end
