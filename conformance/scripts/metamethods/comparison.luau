-- Comparison needs the same handler on both operands, and its result becomes a boolean.
local function handler(event)
    return function(a, b)
        print(event, a.rank, b.rank)
        return if a.rank < b.rank then "truthy" else nil
    end
end
local lt, le, eq = handler("lt"), handler("le"), handler("eq")
local function ranked(rank, meta) return setmetatable({ rank = rank }, meta) end

local low, high = ranked(1, { __lt = lt, __le = le, __eq = eq }), ranked(2, { __lt = lt, __le = le, __eq = eq })
print(low < high, low <= high, low > high, low >= high)
print(low == high, high == low, low ~= high, rawequal(low, high))
print(low == low, low < low)
print(low == 1, low == nil, low == { rank = 2 }, low == ranked(2, { __eq = handler("other") }))

-- Without `__le`, `a <= b` is `not (b < a)`.
local onlyLt = { __lt = lt }
print(ranked(1, onlyLt) <= ranked(2, onlyLt), ranked(1, onlyLt) >= ranked(2, onlyLt))

print(pcall(function() return low < 1 end))
print(pcall(function() return low < {} end))
print(pcall(function(other) return low <= other end, ranked(2, { __le = handler("other") })))
print(pcall(function(onlyLe) return onlyLe < onlyLe end, ranked(1, { __le = le })))

print(table.find({ low }, high), ({ [low] = true })[high])
