-- Only a call that ends a list keeps all its results.
local function nothing() end
local function three() return 1, 2, 3 end
local function count(...) return select("#", ...) end

print(three())
print(three(), three())
print((three()))
print(nothing(), nothing())
print(count(nothing()), count((nothing())), count(nil, nothing()), count(three(), nil))
print(#{ three() }, #{ three(), three() }, #{ (three()) }, #{ three(), key = 1 }, #{ key = 1, three() }, #{ three(), })
print(({ key = three() }).key, three() + 10, three() and three())

local a, b, c, d = three()
print(a, b, c, d)
a, b, c, d = three(), 10
print(a, b, c, d)
a, b = nothing()
print(a, b)

local function prefixed() return 0, three() end
local function truncated() return (three()) end
local function trailingNils() return nil, nil end
print(prefixed())
print(truncated())
print(count(trailingNils()))

-- Library functions adjust their results in the same way.
local whole, fraction, beyond = math.modf(2.5)
local absolute, extra = math.abs(-1)
print(whole, fraction, beyond, absolute, extra, math.max(three()), bit32.bor(4, three()))
print(count(string.byte("", 1)), count(table.insert({}, 1)), count(assert(three())), count(table.remove({})))
